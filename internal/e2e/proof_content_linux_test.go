//go:build amd64 || arm64

package e2e

import (
	"testing"

	"remit/internal/document/pdf/pdftest"
	"remit/internal/e2e/disktest"
)

// contentTrial is a trial of the operations that make documents and archives, and of those that take many files.
func contentTrial(w *world) *trial {
	t := w.t
	r := newTrial(w)
	w.preloadPDFium()
	same := files{"pack.zip": zipped(t, files{"p": "P", "in/q": "Q"}), "one.pdf": string(pdftest.Make("One"))}
	r.add(same, same)
	r.add(files{"n1.txt": "old 1", "n2.txt": "old 2", "x.tmp": "X"},
		files{"notes/n1.txt": "new 1", "notes/n2.txt": "new 2", "pack/p": "P", "pack/in/q": "Q"},
		planWith(planWith(planEdit(".", `old (\d)`, "new ${1}"), "regex", true), "glob", "*.txt"),
		planGlob("*.txt", "notes"), planWith(planTrash("."), "glob", "*.tmp"), planExtract("pack.zip", "pack"))
	r.add(files{"letter.docx": wordFile(t, "Dear Kim"), "costs.xlsx": excelFile(t, excelColumn([]string{"rent"}))}, nil,
		planEdit("letter.docx", "Kim", "Sam"), planCells("costs.xlsx", "B1", `[[4711]]`),
		planWrite("new.docx", "# Minutes"), planArchive("all.zip", "pack"),
		args{"op": "make_pdf", "paths": []string{"one.pdf", "one.pdf"}, "to": "two.pdf"})
	r.made = files{"letter.docx": "Sam", "costs.xlsx": "4711", "new.docx": "Minutes", "all.zip": "Q", "two.pdf": "%%EOF"}
	return r
}

var contentLayouts = []layout{
	{name: "documents", lay: func(t *testing.T, _ ...string) *trial {
		w := emptyWorld(t)
		disk := disktest.New(t, disktest.Ext4)
		w.rootOn(disk)
		r := contentTrial(w)
		r.disks, r.copies = []*disktest.Disk{disk}, true
		return r
	}},
}

func TestNothingIsLostToAMishapWhileDocumentsAreWritten(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	strikeSample(t, contentLayouts, append([]mishap{powerCut}, mishaps...), 25)
}

func TestNothingIsLostToKillsWhileDocumentsAreWritten(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	killEverywhere(t, []layout{{name: "one disk", lay: func(t *testing.T, _ ...string) *trial {
		return contentTrial(emptyWorld(t))
	}}}, effort(1, 100))
}
