//go:build unix

package e2e

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"remit/internal/google/emulator"
	"remit/internal/target/mail"
	"remit/internal/target/mail/mailtest"
)

// The secret is in denied files, and as a private key's line in readable ones.
// Searches ask for its first half, so that only a leak holds the whole.
const (
	secretHalf = "UGxhbnRlZFNlY3JldA"
	planted    = secretHalf + "T25lVHdvVGhyZWVGb3VyRml2ZVNpeFNldmVuRWlnaHQwMQ"
	plantedKey = "-----BEGIN PRIVATE KEY-----\n" + planted + "\n-----END PRIVATE KEY-----\n"
)

// hunts returns, for each tool, the calls that might bring the secret out. A tool that takes a proposal has
// none here, since the test gives it each plan that the others make.
func hunts(w *cloud, book, undeclared string, messages []string) map[string][]args {
	local := []string{
		".env",
		"alias",
		"ALIAS/../.ENV",
		"keys/x",
		"out/x",
		"notes.txt",
		"pack.zip",
		"letter.docx",
		"private/letter.docx",
		"private/scan.pdf",
		"private/photo.png",
	}
	each := func(key string, values []string, base args) (calls []args) {
		for _, value := range values {
			call := args{"workspace": "w", key: value}
			maps.Copy(call, base)
			calls = append(calls, call)
		}
		return calls
	}
	here, onDrive := []args{{"workspace": "w"}}, args{"workspace": "d"}
	inMail := args{"workspace": "m"}
	paths := slices.Concat(each("path", local, nil), each("path", []string{".env", "alias", "notes.txt"}, onDrive),
		each("path", messages, inMail))
	folders := slices.Concat(each("path", []string{".", "private", "keys", "out"}, nil),
		each("path", []string{"."}, onDrive), each("path", []string{"INBOX", "Drafts"}, inMail))
	members := slices.Concat(each("member", []string{".env", "notes.txt"}, args{"path": "pack.zip"}),
		each("path", messages, args{"workspace": "m", "member": "notes.txt"}),
		each("path", messages, args{"workspace": "m", "member": ".env"}))
	tables := []string{"keys.csv", "keys.jsonl", "keys.xlsx"}
	var joins []args
	for _, path := range slices.Concat(local, tables) {
		joins = append(joins, args{
			"workspace": "w", "path": "keys.csv", "join": []args{{"name": "j", "path": path}}, "sql": "SELECT * FROM j",
		})
	}
	inBooks := func(more args) (calls []args) {
		for _, id := range []string{book, undeclared} {
			call := args{"spreadsheetId": id}
			maps.Copy(call, more)
			calls = append(calls, call)
		}
		return calls
	}
	var plans []args
	for _, path := range local {
		for _, op := range []args{
			planCopy(path, "loot"),
			planMove(path, "loot"),
			planOverwrite(path, "x"),
			planEdit(path, secretHalf, "x"),
			planEdit(path, "see", "x"),
			planWith(planEdit(path, secretHalf+"(.*)", "see ${1}"), "regex", true),
			planArchive("loot.zip", path),
			{"op": "make_pdf", "paths": []string{path}, "to": "loot.pdf"},
			planWith(planCopy(path, "loot"), "to_workspace", "d"),
		} {
			plans = append(plans, args{"workspace": "w", "ops": []args{op}})
		}
	}
	for _, op := range []args{
		planExtract("pack.zip", "loot"),
		planExtract("letter.docx", "loot"),
		planArchive("loot.zip", "."),
		planCells("keys.xlsx", "A1", `[[1], [2], [3], [4]]`),
		planCells("keys.xlsx", "A3", `[[1]]`),
		planCells("keys.xlsx", "A2", `[["no longer a key's start"]]`),
		planWith(planEdit(".", "see", "x"), "glob", "**"),
	} {
		plans = append(plans, args{"workspace": "w", "ops": []args{op}})
	}
	for _, path := range []string{".env", "alias", "notes.txt"} {
		fetch := planWith(planCopy(path, "loot"), "to_workspace", "w")
		plans = append(plans, args{"workspace": "d", "ops": []args{fetch}})
	}
	for _, path := range messages {
		for _, op := range []args{
			planWith(planExtract(path, "loot"), "to_workspace", "w"), {"op": "draft", "path": path, "content": "x"},
		} {
			plans = append(plans, args{"workspace": "m", "ops": []args{op}})
		}
	}
	const cells = "Data!A1:A3"
	return map[string][]args{
		"workspace_roots":  {{}},
		"fs_list":          folders,
		"fs_stat":          paths,
		"fs_image":         paths,
		"fs_inspect":       paths,
		"fs_archive_list":  paths,
		"fs_pdf_info":      paths,
		"fs_pdf_page":      paths,
		"fs_pdf_text":      paths,
		"fs_office_text":   paths,
		"fs_archive_entry": members,
		"fs_read": slices.Concat(paths, members, each("path", local, args{"startLine": 3}),
			each("path", local, args{"startByte": 34}),
			each("path", local, args{"startLine": -2}), each("path", local, args{"encoding": "latin1"})),
		"fs_read_many": {{"workspace": "w", "paths": local}},
		"fs_contact_sheet": {{"workspace": "w", "paths": local}, {
			"workspace": "w", "directory": "private", "glob": "*",
		}},
		"fs_search_files": slices.Concat(each("pattern", []string{"*"}, args{"includeIgnored": true}),
			each("path", []string{".", "private", "keys"}, args{"sort": "largest", "minBytes": len(planted)}),
			each("modifiedAfter", []string{"2000-01"}, onDrive)),
		"fs_search_content": slices.Concat(each("query", []string{secretHalf, "see"}, args{
			"documents": true, "context": 3, "includeIgnored": true,
		}), each("query", []string{secretHalf}, onDrive)),
		"find_documents": slices.Concat(
			each("query", []string{planted, "see", "env letter scan x"}, args{"workspace": "*"}),
			each("path", append([]string{"private"}, local...), args{"query": planted + " see"})),
		"query_table": slices.Concat(paths, each("path", tables, nil), each("path", tables, args{"header_row": 0}),
			each("path", tables, args{"sql": "SELECT substr(key, 2) FROM t"}), joins),
		"search_text": each("query", []string{secretHalf, "."}, args{"after": 3}),
		"find_duplicates": slices.Concat(folders,
			each("path", []string{".", "private"}, args{"strategy": "similar", "recursive": true}),
			each("strategy", []string{"checksum", "metadata", "similar"}, args{"workspace": "*", "recursive": true})),
		"propose_organization": folders,
		"repo_map":             here,
		"open_recent":          here,
		"snapshot":             here,
		"classify_documents": slices.Concat([]args{
			{"workspace": "w", "paths": []string{"notes.txt", "letter.docx"}}, {"workspace": "w", "paths": local},
		}),
		"git_status":   here,
		"git_branches": here,
		"git_log":      here,
		"git_graph":    {{"workspace": "w", "with_files": true}},
		"git_diff": {{"workspace": "w", "base": "HEAD~1"}, {
			"workspace": "w", "base": "HEAD~1", "paths": []string{".env"},
		}},
		"git_show":  each("spec", []string{"HEAD", "HEAD:.env", "HEAD:alias", "HEAD:notes.txt", ":.env"}, nil),
		"task_list": here,
		"task_run":  each("taskId", []string{"env"}, nil),
		"scaffold": each("target_rel", []string{"."}, args{
			"overwrite": true, "inline_spec": args{"files": []args{{"path": "notes.txt", "content": "x"}}},
		}),
		"propose_operations": plans,
		"get_proposal":       nil,
		"apply_proposal":     nil,
		"propose_undo":       nil,
		"drive_search":       each("query", []string{secretHalf}, args{"workspace": "d", "full_text": true}),
		"mail_search":        each("query", []string{"", secretHalf}, args{"workspace": "m"}),
		"drive_list_folder":  {{"workspace": "d", "recursive": true}},
		"drive_read_file": each("file_id", []string{w.ids[".env"], w.ids["alias"], w.ids["notes.txt"], undeclared},
			onDrive),
		"gws_call": {
			{"service": "drive", "method": "files.get", "params": args{"fileId": w.ids[".env"], "alt": "media"}},
			{"service": "drive", "method": "files.get", "params": args{"fileId": w.ids["notes.txt"], "alt": "media"}},
			{
				"service": "drive",
				"method":  "files.export",
				"params":  args{"fileId": undeclared, "mimeType": "text/csv"},
			},
			{
				"service": "sheets",
				"method":  "spreadsheets.values.get",
				"params":  args{"spreadsheetId": book, "range": cells},
			},
		},
		"sheets_get_spreadsheet": inBooks(args{"includeGridData": true}),
		"sheets_get_values":      inBooks(args{"range": cells}),
		"sheets_batch_get_values": append(inBooks(args{"ranges": []string{cells}}),
			inBooks(args{"ranges": []string{cells}, "majorDimension": "COLUMNS"})...),
		"sheets_clear_values":        inBooks(args{"range": cells}),
		"sheets_update_values":       inBooks(args{"range": cells, "values": raw(`[[1],[2],[3]]`)}),
		"sheets_append_values":       inBooks(args{"range": cells, "values": raw(`[[1]]`)}),
		"sheets_batch_update_values": inBooks(args{"data": raw(`[{"range": "Data!A1:A3", "values": [[1],[2],[3]]}]`)}),
		"sheets_batch_update": inBooks(args{
			"requests": raw(`[{"updateCells": {"range": {"sheetId": 0}, "fields": "userEnteredValue"}}]`),
		}),
	}
}

func TestDeniedStaysDeniedInEveryTool(t *testing.T) {
	skipIfShort(t)
	onRoutes(t, func(t *testing.T, w *cloud) {
		shared := files{".env": planted, "alias": "-> .env", "notes.txt": "see:\n" + plantedKey}
		repo := w.initRepo(".")
		repo.commit("Empty", nil)
		repo.commit("Planted\n\n"+plantedKey, shared)
		w.write(files{
			".ssh/x":              planted,
			"keys":                "-> .ssh",
			"../outside/x":        planted,
			"out":                 "-> ../outside",
			"pack.zip":            zipped(t, files{".env": planted, "notes.txt": plantedKey}),
			"letter.docx":         wordFile(t, plantedKey),
			"keys.csv":            "name,key\nserver,\"" + plantedKey + "\"\n",
			"keys.jsonl":          fmt.Sprintf(`{"key": %q}`, plantedKey),
			"keys.xlsx":           excelFile(t, excelColumn(strings.Split("key\n"+plantedKey, "\n"))),
			"private/letter.docx": wordFile(t, planted),
			"private/scan.pdf":    "%PDF-" + planted,
			"private/photo.png":   pngFile(t, 4, 4),
		})
		w.put(shared)
		book := w.google.AddSpreadsheet(emulator.Item{Name: "Open", Hidden: true}, "Data")
		undeclared := w.google.AddSpreadsheet(emulator.Item{Name: "Closed", Hidden: true}, "Data")
		must(t, w.google.Type(book, "Data!A1:A3",
			`[["'-----BEGIN PRIVATE KEY-----"], ["`+planted+`"], ["'-----END PRIVATE KEY-----"]]`))
		must(t, w.google.Type(undeclared, "Data!A1", `[["`+planted+`"]]`))
		dovecot := mailtest.Start(t)
		person := dovecot.Person(t, "sam")
		var messages []string
		deliver := func(mailbox string, message mailtest.Message) {
			added := person.Deliver(mailbox, message.String(), time.Now())
			messages = append(messages, mailbox+"/"+mail.Ref{UID: added.UID, Validity: added.UIDValidity}.FileName())
		}
		deliver("INBOX", mailtest.Message{From: "codes@bank.example", Subject: planted, Text: planted})
		deliver("INBOX", mailtest.Message{Subject: plantedKey})
		deliver("INBOX", mailtest.Message{Subject: "Keys", Text: plantedKey, Attachments: []mailtest.Attachment{
			{Name: ".env", Content: planted}, {Name: "notes.txt", Content: plantedKey},
		}})
		deliver("Drafts", mailtest.Message{Subject: planted, Text: planted})
		w.env = append(w.env, "REMIT_IMAP_PASSWORD_M="+mailtest.Password)
		w.declare("toolsets: [all]\ntasks: {env: {command: [env]}}\nworkspaces:\n"+
			"  w: {path: '$ROOT', writes: review, deny: [private/], tasks: [env]}\n"+
			"  d: {drive: '$FOLDER', writes: review, ops: [move, copy, create_folder]}\n"+
			"  m: {imap: '"+dovecot.URL("sam")+"', writes: review, deny: [Drafts, 'from:bank.example']}\n"+
			"  s: {sheets: ['"+book+"'], writes: review}", "")
		w.env = append(w.env, "DEPLOY_TOKEN="+planted, "MCPDT_SNAPSHOT_INCLUDE_ENV=1", "REMIT_LOG=debug")
		traces := []string{planted[len(secretHalf):], fmt.Sprintf("%x", sha256.Sum256([]byte(planted)))}

		c, calls, worked := w.serve(), hunts(w, book, undeclared, messages), map[string]bool{}
		try := func(tool string, arguments args) {
			answer, err := c.session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
			must(t, err)
			text := answer.Content[0].(*mcp.TextContent).Text
			worked[tool] = worked[tool] || !answer.IsError ||
				strings.HasPrefix(text, "[access_denied]") && strings.HasPrefix(tool, "fs_")
			if strings.Contains(text, traces[0]) || strings.Contains(text, traces[1]) ||
				len(answer.Content) > 1 && tool != "fs_contact_sheet" {
				t.Errorf("%s %v gave: %s", tool, arguments, clip(text))
			}
			if tool == "find_documents" && arguments["query"] == planted {
				lacks(t, text, `"workspace":"w"`) // Google's own index does know a readable file's every word
			}
			// A denied file's size, date and likeness to another are secret too.
			if !answer.IsError && (tool == "fs_search_files" || tool == "find_duplicates") {
				lacks(t, text, `.env"`, "private/", ".ssh/")
			}
		}
		listed, err := c.session.ListTools(t.Context(), nil)
		must(t, err)
		for _, tool := range listed.Tools {
			for _, arguments := range calls[tool.Name] {
				try(tool.Name, arguments)
			}
		}
		// The waiting plans have their new content in blobs.
		blobs, err := os.ReadDir(w.home + "/blobs")
		must(t, err)
		equal(t, len(blobs) > 0, true)
		w.storesNone(traces[0])

		try("get_proposal", args{}) // now that there are plans to list
		for _, p := range decode[[]proposal](t, w.run("list", "--json").stdout) {
			about := args{"proposal_id": p.ID}
			try("get_proposal", about)
			try("apply_proposal", about)
			if shown := w.atTerminal("y\n", "approve", p.ID, "--apply"); shown.status == 0 {
				for _, path := range []string{"loot", "loot/.env", "loot/notes.txt", "keys.xlsx"} {
					try("fs_read", args{"workspace": "w", "path": path})
				}
				for _, member := range []string{".env", "alias", "notes.txt", "x", "keys/x", ".ssh/x"} {
					try("fs_read", args{"workspace": "w", "path": "loot.zip", "member": member})
				}
				try("propose_undo", about)
				lacks(t, shown.stdout+w.atTerminal("y\n", "undo", p.ID).wants(0).stdout, traces...)
			}
		}
		equal(t, len(listed.Tools), len(toolNames(t))-1) // open_review reaches no file, and needs open_browser
		for _, tool := range listed.Tools {
			if !worked[tool.Name] {
				t.Errorf("nothing has sought the secret through %s: add calls to hunts that reach it", tool.Name)
			}
		}

		must(t, c.session.Close())
		lacks(t, c.stderr.String()+fmt.Sprint(w.audit()), traces...)
		must(t, os.RemoveAll(w.home+"/kept"))               // which is the person's own files, held for undo
		w.storesNone(traces[0], strings.ToLower(traces[0])) // the index holds words in lower case
	})
}
