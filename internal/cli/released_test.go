package cli

import (
	"cmp"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"remit/internal/app"
	"remit/internal/tools/changetools"
	"remit/internal/tools/schema"
)

var update = flag.Bool("update", false, "add what is new to testdata/released.txt")

// A surface is a set of lines, each of which names one thing that a program may depend on.
type surface map[string]bool

// TestWhatWasReleasedIsStillThere holds Remit to a list that only ever grows.
func TestWhatWasReleasedIsStillThere(t *testing.T) {
	const list = "testdata/released.txt"
	present := surface{}
	present.addTools(t)
	present.addCommand(t, rootCommand(newTerminal(os.Stdin, io.Discard, io.Discard)))
	present.addRoutes(t)
	present.addErrorCodes(t)
	present.addConfigurationKeys(t)

	listed, err := os.ReadFile(list)
	must(t, err)
	released := surface{}
	for line := range strings.Lines(string(listed)) {
		line = strings.TrimSpace(line)
		released[line] = true
		if !present[line] {
			t.Errorf("%q was released, and is gone", line)
		}
	}
	for line := range present {
		if !released[line] && !*update {
			t.Errorf("%q is new. If it is meant to stay, run `go test ./internal/cli -update`", line)
		}
		released[line] = true
	}
	if *update {
		must(t, os.WriteFile(list, []byte(strings.Join(slices.Sorted(maps.Keys(released)), "\n")+"\n"), 0o644))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s surface) addTools(t *testing.T) {
	opened, err := app.Open(t.TempDir(), time.Now)
	must(t, err)
	must(t, opened.Close())
	for _, tool := range opened.Tools {
		s.addArgument("tool "+tool.Name+" takes ", "", changetools.WithMail(tool).Schema)
		s.addResult("tool "+tool.Name+" gives ", "", tool.Result, nil)
	}
}

func (s surface) addArgument(prefix, path string, argument *schema.Schema) {
	for _, value := range argument.Enum {
		s[prefix+path+" = "+value] = true
	}
	if argument.Items != nil {
		s.addArgument(prefix, path+"[]", argument.Items)
	}
	for name, property := range argument.Properties {
		s[prefix+path+"."+name+" "+property.Type] = true
		s.addArgument(prefix, path+"."+name, property)
	}
}

// addResult adds the fields that a type has in JSON. It does not look into one that encodes itself, or into one of
// the types that it is already within.
func (s surface) addResult(prefix, path string, result reflect.Type, within []reflect.Type) {
	if result.Implements(reflect.TypeFor[json.Marshaler]()) || slices.Contains(within, result) {
		return
	}
	within = append(slices.Clip(within), result)
	switch result.Kind() {
	case reflect.Pointer:
		s.addResult(prefix, path, result.Elem(), within)
	case reflect.Slice, reflect.Map:
		s.addResult(prefix, path+"[]", result.Elem(), within)
	case reflect.Struct:
		for field := range result.Fields() {
			switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
			case name == "" && field.Anonymous:
				s.addResult(prefix, path, field.Type, within)
			case field.IsExported() && name != "-":
				name = cmp.Or(name, field.Name)
				s[prefix+path+"."+name] = true
				s.addResult(prefix, path+"."+name, field.Type, within)
			}
		}
	default:
	}
}

func (s surface) addCommand(t *testing.T, command *cobra.Command) {
	line := "command " + command.CommandPath()
	s[line] = true
	command.LocalFlags().VisitAll(func(option *pflag.Flag) {
		s[line+" --"+option.Name] = true
		if option.Shorthand != "" {
			s[line+" -"+option.Shorthand] = true
		}
		if value, typed := option.Value.(*jsonFlagValue); typed {
			for _, printed := range value.prints {
				s.addResult(line+" --json prints ", "", printed, nil)
			}
		} else if option.Name == jsonFlag && command.Name() != "snapshot" { // which prints its tool's result
			t.Errorf("%s must get --json from a jsonOutput", line)
		}
	})
	for _, inner := range command.Commands() {
		s.addCommand(t, inner)
	}
}

// addErrorCodes adds each constant of the type fault.Code.
func (s surface) addErrorCodes(t *testing.T) {
	for _, node := range sourceOf(t, "fault") {
		if constant, ok := node.(*ast.ValueSpec); ok && isNamed(constant.Type, "Code") {
			s["error "+textOf(constant.Values[0])] = true
		}
	}
}

// addConfigurationKeys adds each key of the policy's tables of fields, without the keys that it lies under.
func (s surface) addConfigurationKeys(t *testing.T) {
	for _, node := range sourceOf(t, "policy") {
		if table, ok := node.(*ast.CompositeLit); ok && isNamed(table.Type, "fields") {
			for _, entry := range table.Elts {
				s["key "+textOf(entry.(*ast.KeyValueExpr).Key)] = true
			}
		}
	}
}

// sourceOf returns all the syntax of a package under internal, without its tests.
func sourceOf(t *testing.T, folder string) (nodes []ast.Node) {
	paths, _ := filepath.Glob(filepath.Join("..", folder, "*.go"))
	for _, path := range paths {
		if !strings.HasSuffix(path, "_test.go") {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
			must(t, err)
			nodes = slices.AppendSeq(nodes, ast.Preorder(file))
		}
	}
	return nodes
}

func isNamed(expression ast.Expr, name string) bool {
	identifier, ok := expression.(*ast.Ident)
	return ok && identifier.Name == name
}

func textOf(literal ast.Expr) string { return strings.Trim(literal.(*ast.BasicLit).Value, `"`) }
