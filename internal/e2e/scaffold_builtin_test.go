package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

var scaffoldNames = []string{"demo", `Zoë's "café" \n\`, "two\nlines\r\n\"\"\" ''' {x} 100% 😀", "3D", "class", "json"}

// scaffoldCheck runs a program in a folder of the workspace, which must succeed.
func scaffoldCheck(w *world, folder string, command ...string) {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Env = w.path(folder), append(os.Environ(), "PYTHONPATH=src", "PYTHONUTF8=1", "GOWORK=off",
		"GOPROXY=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		w.t.Errorf("%q: %v\n%s", command, err, out)
	}
}

// scaffoldBuiltin writes a template in the folder p of a new workspace.
func scaffoldBuiltin(t *testing.T, id string, vars ...string) *world {
	t.Helper()
	w := newWorld(t, "auto")
	command := []string{"scaffold", "--target-rel", "p", "--template-id", id, "--no-dry-run"}
	for _, pair := range vars {
		command = append(command, "--var", pair)
	}
	w.run(command...).wants(0)
	for _, content := range planTree(w) {
		lacks(t, content, "{{")
	}
	return w
}

const scaffoldPythonCheck = `
import importlib, os, pathlib, re, sys, tomllib, unittest
name = sys.argv[1]
project = tomllib.loads(pathlib.Path("pyproject.toml").read_text())["project"]
assert re.fullmatch(r"[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?", project["name"]), project
assert project["description"] == re.sub(r"[\r\n]", " ", name), project
for file in pathlib.Path().rglob("*.py"):
    compile(file.read_text(), file, "exec")
[package] = os.listdir("src")
assert importlib.import_module(package).__doc__
for script in project.get("scripts", {}).values():
    assert importlib.import_module(script.split(":")[0]).PROJECT == name
tests = unittest.TextTestRunner().run(unittest.defaultTestLoader.discover("tests"))
assert tests.testsRun and tests.wasSuccessful()
`

const scaffoldNotebookCheck = `
import json, sys
notebook = json.load(open("notebook.ipynb"))
assert notebook["nbformat"] == 4 and notebook["metadata"]["title"] == sys.argv[1]
for cell in notebook["cells"]:
    if cell["cell_type"] == "code":
        exec("".join(cell["source"]))
`

func TestScaffoldedPythonRuns(t *testing.T) {
	t.Parallel()
	needSlowProgram(t, "python3")
	for _, name := range scaffoldNames {
		for _, id := range []string{"pyproject_min", "python_cli_min"} {
			scaffoldCheck(scaffoldBuiltin(t, id, "project_name="+name, "description="+name), "p", "python3", "-c",
				scaffoldPythonCheck, name)
		}
		scaffoldCheck(scaffoldBuiltin(t, "notebook_lab", "title="+name), "p", "python3", "-c", scaffoldNotebookCheck,
			name)
	}
}

func TestScaffoldedGoPassesVet(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	needProgram(t, "go")
	for _, module := range []string{"hello", "example.com/you/my-tool/v2"} {
		w := scaffoldBuiltin(t, "go_cli", "module="+module)
		contains(t, w.read("p/go.mod"), "module "+module+"\n")
		scaffoldCheck(w, "p", "go", "vet", "./...")
	}
}

func TestScaffoldedLicenceNamesItsOwner(t *testing.T) {
	t.Parallel()
	w := scaffoldBuiltin(t, "readme_license", "project_name=A \"b\"\n<c>", `owner=Zoë "Z" O'Neil`, "year=1999")
	contains(t, w.read("p/LICENSE"), `Copyright (c) 1999 Zoë "Z" O'Neil`)
	heading, _, _ := strings.Cut(w.read("p/README.md"), "\n")
	equal(t, heading, `# A "b" \<c\>`)
}
