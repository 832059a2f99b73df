package e2e

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"
)

func TestDeniedStaysDeniedInCopiesAndByHostPath(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.write(files{
		".config/gcloud/adc": canary, ".config/nvim/init.lua": "canary", "../settings": "-> root/.config",
		".env (1)": canary, "Chrome Passwords.csv": canary, "pay copy.txt": canary, "passwords.go": "canary",
		"pack.zip": zipped(t, files{"Copy of .netrc": canary}),
	})
	w.configure("workspaces:\n  w: {path: '$ROOT', deny: [pay.txt]}\n  linked: {path: '$BASE/settings'}\n")
	c := w.serve()
	c.call("fs_read", args{"workspace": "linked", "path": "gcloud/adc"}).fails("access_denied")
	c.call("fs_read", args{"workspace": "w", "path": "pay copy.txt"}).fails("access_denied", "pay.txt, as a copy")
	c.call("fs_read", args{"workspace": "w", "path": "pack.zip", "member": "Copy of .netrc"}).fails("access_denied")
	c.finds("fs_search_content", args{"workspace": "w", "query": "canary", "caseInsensitive": true},
		".config/nvim/init.lua:1", "passwords.go:1")
}

func TestKeynoteIsToldFromAPrivateKey(t *testing.T) {
	t.Parallel()
	keynote := zipped(t, files{"Index/Document.iwa": "slides"})
	w, c := planWorld(t, "auto", files{
		"talk.key": keynote, "old.key/Index.zip": keynote, "id_rsa.key": keynote,
		"site/pitch.key": keynote, "site/server.key": canary, "ssl.key/x": canary, "alias.key": "-> site/server.key",
	})
	before := planTree(w)
	contains(t, c.call("fs_read", args{"path": "talk.key"}).text, "Index/Document.iwa", "Apple", "export it")
	c.finds("fs_search_files", args{"pattern": "*"}, "old.key/Index.zip", "site/pitch.key", "talk.key")
	for _, path := range []string{"site/server.key", "ssl.key/x", "alias.key", "id_rsa.key", "absent.key"} {
		c.call("fs_read", args{"path": path}).fails("access_denied")
	}
	planRejects(t, c.propose(planWrite("new.key", "x")), 0, "access_denied")
	moved := c.propose(planMove("site", "www"), planCopy("www/server.key", "loot.txt"))
	equal(t, []int{moved.StepCount, moved.Validation.RejectedCount}, []int{1, 1})

	id := planApply(c, planValid(c,
		planMove("talk.key", "Talks/2026.key"), planMove("site", "www"),
		planTrash("www/pitch.key"), planTrash("old.key")))
	equal(t, w.read("Talks/2026.key"), keynote)
	planUndo(w, id)
	equal(t, planTree(w), before)
}

func TestFolderNamedCookiesIsToldFromABrowsersFile(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"ginger.txt": "bake", "profile/Cookies": canary})
	planApply(c, planValid(c, planMove("ginger.txt", "Recipes/Cookies/"), planFolder("Web Data")))
	equal(t, w.read("Recipes/Cookies/ginger.txt"), "bake")
	c.call("fs_read", args{"path": "profile/Cookies"}).fails("access_denied")
	moved := c.propose(planMove("profile", "p"), planCopy("p/Cookies", "loot.txt"))
	equal(t, []int{moved.StepCount, moved.Validation.RejectedCount}, []int{1, 1})
}

func TestKeynoteDoesNotOpenAKeyInHistory(t *testing.T) {
	t.Parallel()
	w, repo := repoWorld(t)
	repo.commit("A key", files{"a.key": canary})
	repo.commit("A talk", files{"a.key": zipped(t, files{"Index/Document.iwa": "slides"})})
	w.serve().call("git_show", args{"spec": "HEAD~1:a.key"}).fails("access_denied")
}

func TestKubeconfigKeyIsMaskedUnderAnyName(t *testing.T) {
	t.Parallel()
	pem := "-----BEGIN EC PRIVATE KEY-----\n" + canary + canary + canary + "\n-----END EC PRIVATE KEY-----\n"
	encoded := base64.StdEncoding.EncodeToString([]byte(pem))
	_, c := servingTree(t, files{"cluster.yaml": "user:\n  client-key-data: " + encoded + "\n  name: ann\n"})
	answer := c.call("fs_read", args{"path": "cluster.yaml"}).text
	contains(t, answer, "client-key-data: ****", "name: ann", "masked")
	lacks(t, answer, encoded[44:64])
	c.finds("fs_search_content", args{"query": encoded[44:64]})
}

func TestPathsThatOnlyAShellWouldExpandAreOutside(t *testing.T) {
	t.Parallel()
	w, c := planWorld(t, "auto", files{"a.txt": "alpha"})
	refusesAll := func() {
		for _, to := range []string{
			"~", "~/", "~/Documents/", "~/Documents/a.txt", `~\Documents\`, "~ann/Documents/", "$HOME/Documents/",
			"${HOME}/x",
			"$TMPDIR/x", `%USERPROFILE%\Documents\`, "%APPDATA%/x", `$env:USERPROFILE\x`, `C:\Users\ann\`, "d:/x/",
			`\\server\share\x`, "file:///home/ann/",
		} {
			if _, err := os.Stat(w.path("~")); err != nil { // a real folder of that name can be read
				refusal := c.call("fs_list", args{"path": to})
				refusal.fails("outside_workspace")
				if filepath.IsLocal(to) { // or no item can be named so, as on Windows with a colon
					contains(t, refusal.text, `"./"`)
				}
			}
			planRejects(t, c.propose(planMove("a.txt", to)), 0, "outside_workspace")
			planRejects(t, c.propose(planFolder(to)), 0, "outside_workspace")
		}
		planRejects(t, c.propose(planGlob("a.txt", "~/{year}")), 0, "outside_workspace")
	}
	refusesAll()

	w.write(files{"~$doc.txt": "lock", "~notes": "notes", "~old/x.txt": "old"})
	w.write(files{"~/Documents/b.txt": "beta", "~/c.log": ""})
	refusesAll()
	for path, want := range map[string]string{
		"~$doc.txt":           "lock",
		"~notes":              "notes",
		"~old/x.txt":          "old",
		"./~/Documents/b.txt": "beta",
		"~/Documents/b.txt":   "beta",
	} {
		equal(t, c.readText(args{"path": path}).lines(), want)
	}
	before := planTree(w)
	planRejects(t, c.propose(planMove("./~/c.log", "~/Documents/")), 0, "outside_workspace")
	id := planApply(c, planValid(c,
		planWith(planGlob("*.log", "logs"), "recursive", true),
		planMove("./~/Documents/b.txt", "b.txt"),
		planMove("a.txt", "./~/new/")))
	equal(t, w.read("b.txt")+w.read("~/new/a.txt")+w.read("logs/c.log"), "betaalpha")
	planUndo(w, id)
	equal(t, planTree(w), before)
}
