package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"remit/internal/document/pdf/pdftest"
)

const warranty = "Boiler warranty number 5521"

func printedPage(text string) *image.Gray { return pdftest.Print(image.Pt(800, 300), 42, text) }

func printedPNG(t *testing.T, text string) string {
	t.Helper()
	var file bytes.Buffer
	must(t, png.Encode(&file, printedPage(text)))
	return file.String()
}

// ownPrograms gives the world a PATH of one empty folder, and returns a function that installs a shell
// script there.
func ownPrograms(w *world) (install func(name, script string)) {
	if runtime.GOOS != "linux" {
		w.t.Skip("other systems also look for programs outside PATH")
	}
	folder := filepath.Join(w.base, "programs", "bin")
	must(w.t, os.MkdirAll(folder, 0o700))
	w.env = append(w.env, "PATH="+folder)
	return func(name, script string) {
		must(w.t, os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script), 0o700))
	}
}

// standInTesseract returns a script that knows English, runs some commands, and then finds the one word $word.
func standInTesseract(commands string) string {
	return `[ "$1" = --list-langs ] && printf 'List of available languages (1):\neng\n' && exit
set -- $(od -An -j16 -N8 -tu4 --endian=big); width=$1 height=$2; cat >/dev/null # the size in the PNG's header
` + commands + `
printf 'level\t\n5\t1\t1\t1\t1\t1\t0\t0\t%s\t%s\t96\t%s\n' "$width" "$height" "$word"
`
}

// scanOfWidths returns a scanned PDF whose pages a stand-in for tesseract can tell apart by their widths.
func scanOfWidths(widths ...int) string {
	var pages []pdftest.ScanPage
	for _, width := range widths {
		pages = append(pages, pdftest.ScanPage{Picture: pdftest.Print(image.Pt(width, 150), 60, "some words")})
	}
	return string(pdftest.Scan(pages...))
}

func TestScansAndPicturesAreRead(t *testing.T) {
	needSlowProgram(t, "tesseract")
	t.Parallel()
	stretched, err := os.ReadFile("../document/pdf/testdata/scan-stamped.pdf")
	must(t, err)
	w := mediaWorld(t, "limits: {call_timeout: 2m}\nocr: {languages: [eng, xyz]}\n", files{
		"stretched.pdf": string(stretched),
		"note.png":      printedPNG(t, warranty),
		"blank.png":     printedPNG(t, ""),
		"key.pdf": string(pdftest.Scan(
			pdftest.ScanPage{Picture: printedPage("-----BEGIN PRIVATE KEY-----\nKEYBYTESaGVsbG8gd29ybGQ")},
			pdftest.ScanPage{Picture: printedPage("KEYBYTESc2VjcmV0c2VjcmV0\n-----END PRIVATE KEY-----\noutro")})),
		"stamped.pdf": string(pdftest.Scan(
			pdftest.ScanPage{Stamp: "A page of text"},
			pdftest.ScanPage{Picture: printedPage(warranty), Stamp: "Scanned with a phone"})),
	})
	w.preloadPDFium()
	c := w.serve()

	page := c.readText(args{"path": "note.png"})
	equal(t, strings.TrimSpace(page.Content), warranty)
	contains(t, page.Note, "OCR", "may have errors", "xyz", "not installed")
	contains(t, c.readText(args{"path": "blank.png"}).Note, "no text", "fs_image")

	page = c.readText(args{"path": "stamped.pdf"})
	contains(t, page.Content, "A page of text", warranty)
	equal(t, strings.Count(page.Content, "Scanned with a phone"), 1)
	contains(t, page.Note, "page 2 was recognised by OCR")
	c.findsWhereItReads("stamped.pdf", "warranty number")
	contains(t, c.readText(args{"path": "stretched.pdf"}).Content, warranty, "Scanned with a phone app")

	c.masks("fs_read", args{"path": "key.pdf"})
	homeLacks(t, w.home, "KEYBYTES")
}

func TestHEICIsShownAndRead(t *testing.T) {
	needSlowProgram(t, "tesseract")
	needProgram(t, "heif-convert")
	needProgram(t, "heif-enc")
	t.Parallel()
	w := mediaWorld(t, "limits: {call_timeout: 2m, max_pixels: 250000}\n", files{
		"note.png": printedPNG(t, warranty), "large.png": pngFile(t, 640, 400),
	})
	encode := func(from, to string, flags ...string) string {
		output, err := exec.CommandContext(t.Context(), "heif-enc",
			append(flags, "-o", w.path(to), w.path(from))...).CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		content, err := os.ReadFile(w.path(to))
		must(t, err)
		return string(content)
	}
	heic := encode("note.png", "note.heic")
	encode("note.png", "note.avif", "--avif")
	encode("large.png", "large.heic")
	w.write(files{"torn.heic": heic[:len(heic)-200]})
	c := w.serve()

	for _, format := range []string{"heic", "avif"} {
		answer, sizes := c.pictures("fs_image", args{"path": "note." + format})
		equal(t, sizes, []image.Point{{X: 800, Y: 300}})
		contains(t, answer.text, `"sourceFormat":"`+format)
		contains(t, c.call("fs_inspect", args{"path": "note." + format}).text, `"kind":"image"`, `"width":800`)
	}
	contains(t, c.readText(args{"path": "note.heic"}).Content, warranty)
	sheet, _ := c.pictures("fs_contact_sheet", args{"directory": ".", "cell": 64})
	contains(t, sheet.text, `"path":"note.heic","status":"ok"`, `"path":"note.avif","status":"ok"`)
	similar := result[duplicatesReply](c.call("find_duplicates", args{"strategy": "similar"}))
	equal(t, []any{similar.members(), similar.TotalUnscannable}, []any{[]string{"note.png note.heic note.avif"}, 3})
	c.call("fs_image", args{"path": "large.heic"}).fails("limit_exceeded", "max_pixels")
	c.call("fs_image", args{"path": "torn.heic"}).fails("unsupported_format", "damaged")
}

func TestAMissingProgramIsNamedUntilItIsInstalled(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w := mediaWorld(t, "", files{"note.png": printedPNG(t, warranty), "scan.pdf": scanOfWidths(400)})
	install := ownPrograms(w)
	w.env[len(w.env)-1] += ":" + w.root
	must(t, os.WriteFile(w.path("tesseract"), []byte("#!/bin/sh\n"+standInTesseract("word=planted")), 0o700))
	w.preloadPDFium()
	c := w.serve()

	c.call("fs_read", args{"path": "note.png"}).fails("binary_file", "apt install tesseract-ocr", "fs_image")
	contains(t, c.readText(args{"path": "scan.pdf"}).Note, "page 1", "text layer", "apt install tesseract-ocr")
	w.run("doctor").wants(0, "warn  OCR", "apt install tesseract-ocr", "apt install libheif-examples")

	install("tesseract", standInTesseract("word=recognised"))
	contains(t, c.readText(args{"path": "note.png"}).Content, "recognised")
	contains(t, c.readText(args{"path": "scan.pdf"}).Content, "recognised")
	w.run("doctor").wants(0, "ok    OCR", "reads eng")
}

func TestALongScanCarriesOnAndAFailedPageIsNamed(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w := mediaWorld(t, "limits: {call_timeout: 300ms}\n", files{"scan.pdf": scanOfWidths(400, 500, 600)})
	w.env = append(w.env, "GOMAXPROCS=1")
	// The stand-in gives the time at which it ran. It hangs on the third page until it finds a file.
	install := ownPrograms(w)
	goOn := filepath.Join(w.base, "programs", "bin", "go-on")
	install("tesseract", standInTesseract(fmt.Sprintf(`word=page$width-$(date +%%s%%N)
[ "$width" = 500 ] && echo "out of luck" >&2 && exit 1
[ "$width" = 600 ] && [ ! -e %s ] && sleep 600`, goOn)))
	w.preloadPDFium()

	c := w.serve()
	for began := time.Now(); ; {
		answer := c.call("fs_read", args{"path": "scan.pdf"})
		answer.fails("timeout")
		if strings.Contains(answer.text, "2 of 3 pages done") {
			break
		}
		if time.Since(began) > time.Minute {
			t.Fatalf("no progress: %s", answer.text)
		}
	}
	resumed := time.Now()

	must(t, os.WriteFile(goOn, nil, 0o600))
	read := w.run("call", "fs_read", `{"path":"scan.pdf"}`).wants(0, "page600", "OCR failed on page 2", "out of luck")
	var firstRead int64
	_, after, _ := strings.Cut(read.stdout, "page400-")
	_, err := fmt.Sscanf(after, "%d", &firstRead)
	must(t, err)
	equal(t, time.Unix(0, firstRead).Before(resumed), true)
}

func TestATextPDFDoesNotWaitForItsFewScans(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w := mediaWorld(t, "limits: {call_timeout: 2s}\n", files{"report.pdf": string(pdftest.Scan(
		pdftest.ScanPage{Stamp: "First page"}, pdftest.ScanPage{Stamp: "Second page"},
		pdftest.ScanPage{Picture: printedPage(warranty)}))})
	ownPrograms(w)("tesseract", standInTesseract("sleep 600"))
	w.preloadPDFium()
	c := w.serve()

	answer := c.call("fs_read", args{"path": "report.pdf"})
	for tries := 0; tries < 10 && strings.Contains(answer.text, "[timeout]"); tries++ {
		answer = c.call("fs_read", args{"path": "report.pdf"}) // the text layer itself took that long
	}
	contains(t, answer.text, "Second page", "page 3", "0 of 1 pages done")
}

func TestAnOutsideProgramIsConfined(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w := emptyWorld(t)
	w.configure("workspaces:\n  w: {path: '$ROOT', tasks: [boxed]}\ntasks:\n  boxed: {command: [/bin/true], sandbox: {}}\n")
	w.write(files{"note.png": printedPNG(t, warranty), "private.txt": "workspace"})
	w.env = append(w.env, "SERVER_SECRET=leaked")
	ownPrograms(w)("tesseract", standInTesseract(fmt.Sprintf(
		`word="threads$OMP_THREAD_LIMIT$SERVER_SECRET$HOME$(cat %s %s 2>/dev/null | wc -c)"`,
		w.path("private.txt"), filepath.Join(w.home, "config.yaml"))))
	if !strings.Contains(w.run("doctor").stdout, "runs in a sandbox") {
		lacking(t, errors.New("this system cannot enforce a sandbox"))
	}
	equal(t, strings.TrimSpace(w.serve().readText(args{"path": "note.png"}).Content), "threads10")
}
