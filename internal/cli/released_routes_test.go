package cli

import (
	"go/ast"
	"go/types"
	"maps"
	"testing"
)

// addRoutes adds the pattern of every HTTP route. It reads them from the source, since a ServeMux cannot list its own.
func (s surface) addRoutes(t *testing.T) {
	server, web := newRouteReader(t, "server"), newRouteReader(t, "web", "web/signin")
	for name, patterns := range map[string][]string{
		"server":      server.patternsOf("routes", nil),
		"metrics":     server.patternsOf("Serve", nil),
		"review page": web.patternsOf("routes", nil),
		"team page":   web.patternsOf("teamRoutes", nil),
	} {
		if len(patterns) == 0 {
			t.Errorf("no route of the %s was found", name)
		}
		for _, pattern := range patterns {
			s["route of the "+name+": "+pattern] = true
		}
	}
}

// A routeReader follows the functions of some packages that register routes on a variable called mux.
type routeReader struct {
	t         *testing.T
	functions map[string]*ast.FuncDecl
	constants map[string]ast.Expr
}

func newRouteReader(t *testing.T, folders ...string) routeReader {
	r := routeReader{t: t, functions: map[string]*ast.FuncDecl{}, constants: map[string]ast.Expr{}}
	for _, folder := range folders {
		for _, node := range sourceOf(t, folder) {
			if function, ok := node.(*ast.FuncDecl); ok && mentionsMux(function) {
				r.functions[function.Name.Name] = function
			}
			if constant, ok := node.(*ast.ValueSpec); ok && len(constant.Values) == 1 {
				r.constants[constant.Names[0].Name] = constant.Values[0]
			}
		}
	}
	return r
}

func mentionsMux(function *ast.FuncDecl) bool {
	for node := range ast.Preorder(function) {
		if identifier, ok := node.(*ast.Ident); ok && identifier.Name == "mux" {
			return true
		}
	}
	return false
}

// patternsOf returns the patterns that a function registers, by itself or through those that it hands mux to.
func (r routeReader) patternsOf(name string, arguments []ast.Expr) (patterns []string) {
	function := r.functions[name]
	if function == nil {
		return nil
	}
	values := maps.Clone(r.constants)
	for _, field := range function.Type.Params.List {
		for _, parameter := range field.Names {
			if len(arguments) > 0 {
				values[parameter.Name] = arguments[0]
				arguments = arguments[1:]
			}
		}
	}
	for node := range ast.Preorder(function.Body) {
		call, isCall := node.(*ast.CallExpr)
		if !isCall || len(call.Args) == 0 {
			continue
		}
		switch method, isMethod := call.Fun.(*ast.SelectorExpr); {
		case isMethod && isNamed(method.X, "mux"):
			patterns = append(patterns, r.evaluate(call.Args[0], values))
		case isMethod && isNamed(call.Args[0], "mux"):
			patterns = append(patterns, r.patternsOf(method.Sel.Name, call.Args)...)
		}
	}
	return patterns
}

// evaluate returns the text of an expression that joins literals and the names in values.
func (r routeReader) evaluate(expression ast.Expr, values map[string]ast.Expr) string {
	switch e := expression.(type) {
	case *ast.BasicLit:
		return textOf(e)
	case *ast.BinaryExpr:
		return r.evaluate(e.X, values) + r.evaluate(e.Y, values)
	case *ast.SelectorExpr:
		return r.evaluate(e.Sel, values)
	case *ast.Ident:
		if value, known := values[e.Name]; known {
			return r.evaluate(value, r.constants)
		}
	}
	r.t.Fatalf("a route's pattern has %s, which is no constant", types.ExprString(expression))
	return ""
}
