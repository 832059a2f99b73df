package e2e

import (
	"encoding/json"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"remit/internal/document/pdf/pdftest"
)

func TestDocumentsWithPDFs(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	report := string(pdftest.Make("first page words", "", "third page words"))
	w, c := servingMedia(t, "limits: {call_timeout: 2m}\n", files{
		"report.pdf": report, "report.zip": zipped(t, files{"in.pdf": report}), "torn.pdf": "%PDF-1.7\nnothing more",
		"key.pdf":     string(pdftest.Make(documentKey)),
		"split.pdf":   string(pdftest.Make(strings.SplitAfterN(documentKey, "0002\n", 2)...)),
		"in/scan.pdf": string(pdftest.Make("INVOICE\nAmount due: 240.00")), "in/Invoices/": "",
	})
	w.preloadPDFium()
	t.Run("text", func(t *testing.T) {
		c := c.reportingTo(t)
		for _, ask := range []args{{"path": "report.pdf"}, {"path": "report.zip", "member": "in.pdf"}} {
			page := c.readText(ask)
			contains(t, page.Content, "# Page 1", "first page words", "# Page 3", "third page words")
			contains(t, page.Note, "2", "text layer", "fs_")
		}
		c.call("fs_read", args{"path": "torn.pdf"}).fails("unsupported_format")
		c.findsWhereItReads("report.pdf", "third page")
		contains(t, c.call("fs_pdf_info", args{"path": "report.pdf"}).text, `"pageCount":3`, `"hasTextLayer":true`,
			sha256Field(report))
		tail := c.call("fs_pdf_text", args{"path": "report.pdf", "startPage": 2, "endPage": 3}).text
		contains(t, tail, `{"page":2,"text":""}`, `{"page":3,"text":"third page words`, "text layer",
			`"truncated":false`)
		lacks(t, tail, "first page")
		c.call("fs_pdf_text", args{"path": "report.pdf", "startPage": 4}).fails("invalid_argument")
		contains(t, strings.Join(organizePlan(c, args{"path": "in"}).Preview, "\n"), "Invoices/scan.pdf")
	})
	t.Run("pictures", func(t *testing.T) {
		c := c.reportingTo(t)
		answer, sizes := c.pictures("fs_pdf_page", args{"path": "report.pdf", "pages": []int{1, 3}})
		type page struct{ Page, Width, Height int }
		equal(t, result[struct{ RenderedPages []page }](answer).RenderedPages, []page{
			{1, sizes[0].X, sizes[0].Y}, {3, sizes[1].X, sizes[1].Y},
		})
		answer, sizes = c.pictures("fs_image", args{"path": "report.pdf", "frame": 2, "fitMaxDim": 300})
		contains(t, answer.text, `"frames":3`)
		equal(t, max(sizes[0].X, sizes[0].Y), 300)
		c.call("fs_image", args{"path": "report.pdf", "frame": 3}).fails("invalid_argument")
		for _, pages := range [][]int{{0}, {4}, {1, 2, 3, 1, 2}} {
			codeAmong(t, c.call("fs_pdf_page", args{"path": "report.pdf", "pages": pages}).code(),
				"invalid_argument limit_exceeded", "pages out of range")
		}
	})
	t.Run("keys", func(t *testing.T) {
		c := c.reportingTo(t)
		for _, path := range []string{"key.pdf", "split.pdf"} {
			c.masks("fs_read", args{"path": path})
			c.masks("fs_pdf_text", args{"path": path})
		}
		c.masks("fs_pdf_text", args{"path": "split.pdf", "startPage": 2})
		c.finds("fs_search_content", args{"query": "KEYBYTES", "documents": true})
		homeLacks(t, w.home, "KEYBYTES")
	})
	t.Run("samples", func(t *testing.T) { readSamples(c.reportingTo(t), w) })
}

// A sample is an entry of manifest.json. Remit takes no passwords, so what only
// one would reveal must be absent.
type sample struct {
	File, Expect                                string
	Repo, Path, Commit, Licence, Note, Password string
	Formatted, Comments                         []string
	MustInclude                                 []string          `json:"must_include"`
	ChartText                                   []string          `json:"chart_text"`
	EmbeddedText                                []string          `json:"embedded_text"`
	ReadingOrder                                []string          `json:"reading_order"`
	MustNotInclude                              []string          `json:"must_not_include"`
	TrackedDeletions                            []string          `json:"tracked_deletions"`
	WithOCR                                     []string          `json:"ocr_must_include"`
	WithPassword                                []string          `json:"with_password_must_include"`
	MemberText                                  map[string]string `json:"member_text"`
	Orientation                                 int               `json:"exif_orientation"`
	UprightSize                                 [2]int            `json:"upright_size"`
}

func readSamples(c *client, w *world) {
	t, dir := c.t, os.Getenv("REMIT_TEST_DOCUMENTS")
	if dir == "" {
		t.Skip("REMIT_TEST_DOCUMENTS does not name a folder of sample documents")
	}
	must(t, os.CopyFS(w.path("samples"), os.DirFS(dir)))
	manifest, err := os.Open(filepath.Join(dir, "manifest.json"))
	must(t, err)
	defer manifest.Close()
	decoder := json.NewDecoder(manifest)
	decoder.DisallowUnknownFields() // so that no new kind of expectation goes unchecked
	var samples []sample
	must(t, decoder.Decode(&samples))
	equal(t, len(samples) > 0, true)
	for _, s := range samples {
		t.Run(s.File, func(t *testing.T) { s.check(c.reportingTo(t), "samples/"+s.File) })
	}
}

func (s sample) check(c *client, path string) {
	t, ask := c.t, args{"path": path}
	switch s.Expect {
	case "text":
		s.checkText(c, path)
	case "no_text":
		needProgram(t, "tesseract")
		page := c.readText(ask)
		contains(t, page.Note, "OCR")
		contains(t, page.Content, s.WithOCR...)
		contains(t, c.call("fs_pdf_info", ask).text, `"hasTextLayer":false`)
		c.pictures("fs_pdf_page", ask)
	case "encrypted":
		answer := c.call("fs_read", ask)
		answer.fails("encrypted")
		lacks(t, answer.text, s.WithPassword...)
	case "listing":
		contains(t, c.wholeText(ask), s.MustInclude...)
		for member, text := range s.MemberText {
			contains(t, c.wholeText(args{"path": path, "member": member}), text)
		}
	case "image":
		_, sizes := c.pictures("fs_image", ask)
		equal(t, sizes, []image.Point{{s.UprightSize[0], s.UprightSize[1]}})
	default:
		t.Errorf("unknown expectation %q", s.Expect)
	}
}

func (s sample) checkText(c *client, path string) {
	t := c.t
	if strings.Contains(s.Note, "encoding shift_jis") {
		contains(t, c.wholeText(args{"path": path, "encoding": "shift_jis"}), s.MustInclude...)
		return
	}
	text := withoutLinks(c.wholeText(args{"path": path}))
	for _, phrases := range [][]string{s.MustInclude, s.Formatted, s.Comments, s.ChartText, s.EmbeddedText} {
		contains(t, text, phrases...)
		for _, phrase := range phrases {
			c.findsWhereItReads(path, phrase)
		}
	}
	lacks(t, text, append(s.MustNotInclude, s.TrackedDeletions...)...)
	if strings.Contains(s.Note, "should appear once") {
		equal(t, strings.Count(text, s.MustInclude[0]), 1)
	}
	for _, phrase := range s.ReadingOrder {
		contains(t, text, phrase)
		_, text, _ = strings.Cut(text, phrase)
	}
}
