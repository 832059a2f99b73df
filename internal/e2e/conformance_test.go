package e2e

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"remit/internal/document/pdf/pdftest"
)

// One suite for every backend: the same calls must have the same results.

// A backend is a served folder, as a test sees it from behind Remit's back.
type backend struct {
	*client
	world *world
	tree  func() files // with every link as "->"
	write func(name, content string)
}

func withBareLinks(tree files) files {
	tree = maps.Clone(tree)
	for name, content := range tree {
		if strings.HasPrefix(content, "-> ") {
			tree[name] = "->"
		}
	}
	return tree
}

// onBackends runs a test on a local folder, and on a Drive folder by each route.
func onBackends(t *testing.T, keys string, tree files, test func(*testing.T, backend)) {
	t.Parallel()
	keys = "writes: auto, " + everyDriveOp + ", " + keys
	t.Run("local", func(t *testing.T) {
		t.Parallel()
		w, c := planConfigured(t, "workspaces:\n  w: {path: $ROOT, "+keys+"}\ntoolsets: [all]\n", tree)
		test(t, backend{
			client: c,
			world:  w,
			tree:   func() files { return withBareLinks(planTree(w)) },
			write:  func(name, content string) { w.write(files{name: content}) },
		})
	})
	for _, route := range routes {
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			w := newCloud(t, route)
			test(t, backend{client: w.serving(keys, tree), world: w.world, tree: w.tree, write: w.overwrite})
		})
	}
}

func TestConformanceOfChanges(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	for _, row := range planOperations {
		// Nothing writes content on Drive, and these fixtures have no times.
		if strings.Contains(row.name, "placeholders") || slices.ContainsFunc(row.ops, func(op args) bool {
			return op["op"] == "write" || op["op"] == "edit"
		}) {
			continue
		}
		t.Run(row.name, func(t *testing.T) {
			needRenames(t, row.name)
			onBackends(t, "", row.before, func(t *testing.T, b backend) {
				before, after := b.tree(), withBareLinks(row.after)
				id := planValid(b.client, row.ops...)
				equal(t, result[planRun](b.call("apply_proposal", args{"proposal_id": id})).Applied, false)
				equal(t, b.tree(), before)
				for _, want := range []files{after, before, after, before} {
					planApply(b.client, id)
					equal(t, b.tree(), want)
					reverse := planReverse(b.client, id)
					equal(t, reverse.Validation.RejectedCount, 0)
					id = reverse.ID
				}
			})
		})
	}
}

func TestConformanceOfRejections(t *testing.T) {
	tree := files{"a": "1", "b": "2", "d/e/f": "3", ".env": "S", "k/private/x": "S", "l": "-> .env"}
	onBackends(t, "deny: [/k/private/]", tree, func(t *testing.T, b backend) {
		for reason, ops := range map[string][]args{
			"unknown_file":       {planMove("gone", "d/"), planTrash("d/gone")},
			"destination_exists": {planRename("a", "b"), planCopy("a", "d/e/f"), planFolder("d")},
			"cycle":              {planMove("d", "d/e/")},
			"root_immutable":     {planTrash("."), planMove(".", "d/")},
			"outside_workspace":  {planMove("a", "../a"), planTrash("../x")},
			"not_a_folder":       {planMove("a", "b/")},
			"invalid_name": {planRename("a", "x/y"), planRename("a", " x"), planRename("a", "x\n"),
				planRename("a", "..")},
			"access_denied": {planMove(".env", "x"), planRename("a", "a.pem"), planCopy("l", "x"), planMove("k", "d/"),
				planCopy("k", "x")},
		} {
			for _, op := range ops {
				planRejects(t, b.propose(op), 0, reason)
			}
		}
	})
}

func TestConformanceOfStalePlansAndLaterWork(t *testing.T) {
	skipIfShort(t)
	onBackends(t, "", files{"a": "1", "b": "2"}, func(t *testing.T, b backend) {
		changed, taken := planValid(b.client, planMove("a", "d/")), planValid(b.client, planRename("b", "c"))
		b.write("a", "edited")
		b.write("c", "theirs")
		b.apply(changed).fails("plan_stale")
		b.apply(taken).fails("plan_stale")

		id := planApply(b.client, planValid(b.client, planMove("a", "d/"), planCopy("b", "copy")))
		b.write("copy", "later work")
		b.write("d/a", "edited again")
		reverse := planReverse(b.client, id)
		planRejects(t, reverse, 3, "changed")
		planApply(b.client, reverse.ID)
		equal(t, b.tree(), files{"a": "edited again", "b": "2", "c": "theirs", "copy": "later work"})
		equal(t, planGet(b.client, id).Proposal.Status, "partly_undone")
	})
}

func TestConformanceOfReads(t *testing.T) {
	skipIfShort(t)
	const key = "-----BEGIN PRIVATE KEY-----\nneedleMIIEvQIBADANBg\n-----END PRIVATE KEY-----\n"
	quoted := `it's "q" & co.txt`
	if runtime.GOOS == "windows" { // where no name has a double quote
		quoted = "it's q & co.txt"
	}
	tree := files{
		"a.txt":                  "one\r\nneedle\r\n",
		quoted:                   "needle",
		"Re\u0301sume\u0301.txt": "cv",
		"empty":                  "",
		"binary":                 "\x00needle",
		"d/deep/b.md":            "needle\n" + key,
		"d/twin.txt":             "cv",
		"d/.gitignore":           "*.log\n",
		"d/x.log":                "needle",
		"vendor/v.txt":           "needle",
		".env":                   "needle",
		"customers/c.txt":        "needle",
		"link":                   "-> a.txt",
		"to-env":                 "-> .env",
		"to-d":                   "-> d",
		"report.pdf":             string(pdftest.Make("the needle in a page")),
		"big.log":                numberedText(1, 200_000),
	}
	onBackends(t, "deny: [customers/], exclude: [vendor/]", tree, func(t *testing.T, b backend) {
		b.world.preloadPDFium()
		b.finds("fs_list", args{"path": "d"}, "d/.gitignore", "d/deep", "d/twin.txt", "d/x.log")
		b.finds("fs_search_files", args{"pattern": "*.txt"}, "Re\u0301sume\u0301.txt", "a.txt", "d/twin.txt",
			quoted)
		var hits []string
		for _, match := range result[foundPage](b.call("fs_search_content",
			args{"query": "needle", "documents": true})).Matches {
			hits = append(hits, fmt.Sprint(match.Path, ":", match.Line))
		}
		equal(t, hits, []string{"a.txt:2", "d/deep/b.md:1", quoted + ":1", "report.pdf:3"})

		for path, want := range map[string]string{
			"a.txt":                "one\nneedle",
			"link":                 "one\nneedle",
			"R\u00e9sum\u00e9.txt": "cv",
			"to-d/twin.txt":        "cv",
			"empty":                "",
			quoted:                 "needle",
			"vendor/v.txt":         "needle",
			"./d/../d/twin.txt":    "cv",
		} {
			equal(t, b.readText(args{"path": path}).lines(), want)
		}
		equal(t, b.readText(args{"path": "big.log", "startLine": -2}).Content, numberedText(199_999, 200_000))
		lacks(t, b.readText(args{"path": "d/deep/b.md"}).Content, "MIIE")
		for path, code := range map[string]string{
			".env":            "access_denied",
			".ENV":            "access_denied",
			"to-env":          "access_denied",
			"customers/c.txt": "access_denied",
			"../x":            "outside_workspace",
			"A.txt":           "not_found",
			"a.txt/x":         "not_found",
			"d":               "invalid_argument",
			"binary":          "binary_file",
		} {
			b.call("fs_read", args{"path": path}).fails(code)
		}
		contains(t, b.call("fs_stat", args{"path": "link"}).text, `"type":"file"`, `"sizeBytes":13`,
			`"viaSymlink":true`)
		contains(t, b.call("repo_map", args{"rel_path": "d"}).text, `"summary":{"files":3,`)
		groups := result[duplicatesReply](b.call("find_duplicates", args{"recursive": true})).Groups
		if len(groups) != 1 || len(groups[0].Files) != 2 {
			t.Errorf("want the two CVs, got %+v", groups)
		}
	})
}

func TestConformanceOfTidying(t *testing.T) {
	tree := files{
		"scan.txt": "Invoice\nInvoice number 7\nAmount due: 5\n", "a.jpg": "\xff\xd8\x00", "Pictures/old.png": "x",
	}
	onBackends(t, "", tree, func(t *testing.T, b backend) {
		id := planApply(b.client, result[proposal](b.call("propose_organization", nil)).ID)
		equal(t, slices.Sorted(maps.Keys(b.tree())), []string{
			"Invoices/scan.txt", "Pictures/a.jpg", "Pictures/old.png",
		})
		planApply(b.client, planReverse(b.client, id).ID)
		equal(t, b.tree(), tree)
	})
}
