package e2e

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"remit/internal/document/pdf/pdftest"
)

// stripedPhoto returns a JPEG of the given width, with a sky above ground of one colour.
func stripedPhoto(t *testing.T, width int, ground color.RGBA) string {
	picture := image.NewRGBA(image.Rect(0, 0, width, 120))
	sky := color.RGBA{R: 140, G: 190, B: 235, A: 255}
	draw.Draw(picture, picture.Rect, image.NewUniform(sky), image.Point{}, draw.Src)
	draw.Draw(picture, image.Rect(0, 70, width, 120), image.NewUniform(ground), image.Point{}, draw.Src)
	return asJPEG(t, picture)
}

// inStep returns the selector of a part of one step's line.
func inStep(number int, part string) string {
	return fmt.Sprintf(".steps li:has(input[value='%d']) %s", number, part)
}

func TestReviewPutsWhatDestroysFirstAndFindsAnyFile(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	w, c := planWorld(t, "review", planMany(240, "scan-%03d.txt"))
	w.write(files{"old.log": "old", "Café.txt": "c"})
	b := newBrowser(t)
	// Steps 1 and 2 make the folders, 3 moves Café.txt, and 4 to 243 the scans.
	id := planValid(c, planGlob("*.txt", "Archive/Scans"), planTrash("old.log"))
	b.open(b.review(w) + "/plans/" + id)
	b.until("!document.querySelector('[data-do=approve]').disabled")
	equal(t, b.text("h1"), "Moves 241 files into one folder, and puts 1 in the trash. waiting")
	lacks(t, b.eval("document.querySelector('main').innerText"), "create_folder", "pending", "prop_", "remit ", "hash")
	equal(t, b.inView(step(244)), true)
	b.eval("document.querySelector('.facts .skip').focus()")
	b.do(chromedp.KeyEvent(kb.Tab), chromedp.KeyEvent(kb.Tab))
	equal(t, b.eval("document.activeElement.value"), "244")

	b.eval("document.getElementById('find').focus()")
	b.do(chromedp.KeyEvent("CAFE"))
	b.shows("#found", "Café.txt → Archive/Scans/Café.txt")
	b.eval("document.getElementById('find').select()")
	b.do(chromedp.KeyEvent("scan-230"))
	b.shows("#found-count", "1 step matches")
	b.checkLayout("search")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.until("document.activeElement.value == 234")
	b.until("(top => top > 0 && top < innerHeight)(document.activeElement.getBoundingClientRect().top)")
	b.do(chromedp.KeyEvent(" "))
	b.shows("#headline", "Moves 240 files")
	b.shows("#found", "unticked")

	b.reload()
	b.shows("#totals", "243 steps of 244")
	equal(t, b.eval("document.querySelectorAll('.fold input:not(:checked)').length+':'+"+
		"document.querySelector('.fold').open"), "0:false")

	b.click("#outlines section:last-child [data-do=openFolder]")
	b.until("document.querySelectorAll('#outlines section:last-child .file.moved').length == 240")

	// One file comes back with both of its folders, and with no other file.
	b.click(step(1))
	b.shows("#totals", "1 step of 244")
	equal(t, b.eval("document.querySelector('.fold').open"), "true")
	b.click(step(4))
	b.shows("#totals", "4 steps of 244")
	for _, left := range []string{"1 step of 244", "244 steps", "1 step of 244"} {
		b.click(".group:has(.fold) [data-all]")
		b.shows("#totals", left)
	}
	b.click(step(3))
	b.shows("#totals", "4 steps of 244")

	b.press("approveAndApply")
	b.shows("#outcome", "Done. Remit moved 1 file into another folder, and put 1 file in the trash.")
	equal(t, b.inView("#outcome") && b.inView("[data-do=undo]"), true)
	equal(t, w.read("Archive/Scans/Café.txt")+w.read("scan-000.txt"), "c0")
	b.checkLayout("applied")
}

func TestReviewShowsPicturesAndOnlyVerifiedTwins(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	green, brown := color.RGBA{R: 70, G: 140, B: 70, A: 255}, color.RGBA{R: 170, G: 130, B: 80, A: 255}
	hill, beach := stripedPhoto(t, 160, green), stripedPhoto(t, 180, brown)
	w, c := planWorld(t, "review", files{
		"hill.jpg": hill, "hill (1).jpg": hill, "beach.jpg": beach, "beach (1).jpg": beach,
		"a.txt": "same size", "b.txt": "SAME SIZE", ".env": "same size",
		"lease.pdf": string(pdftest.Make("The lease", "Signatures")),
	})
	w.preloadPDFium()
	b := newBrowser(t)
	id := planValid(c, planTrash("hill (1).jpg"), planTrash("beach (1).jpg"), planTrash("a.txt"),
		args{"op": "make_pdf", "paths": []string{"lease.pdf", "hill.jpg"}, "to": "all.pdf"},
		planRename("hill.jpg", "Hill walk.jpg"), planRename("lease.pdf", "Lease 2026.pdf"),
		planRename("beach.jpg", "sand.jpg"), planTrash("sand.jpg"))
	page := b.review(w) + "/plans/" + id
	b.open(page)
	b.do(chromedp.EmulateViewport(1100, 2000))
	b.until("document.querySelectorAll('main img').length == 9")
	widthOf := func(selector string) string {
		return b.eval(fmt.Sprintf("document.querySelector(%q).naturalWidth", selector))
	}
	equal(t, widthOf(inStep(1, "> img"))+" "+widthOf(inStep(2, "> img")), "160 180")
	equal(t, b.eval("document.querySelectorAll('.pages img').length"), "3")
	// The other beach is trashed under its new name, b.txt differs, and .env is denied.
	equal(t, b.text(".twin"), "An identical copy stays. It is now at hill.jpg")
	equal(t, b.text(inStep(1, ".twin .name")), "hill.jpg")
	b.checkLayout("pictures")

	status := func(picture, credentials string) string {
		return b.eval(fmt.Sprintf("(await fetch(%q, {credentials: %q})).status", page+"/steps/"+picture, credentials))
	}
	equal(t, status("1/picture", "include"), "200")
	equal(t, status("1/picture", "omit"), "401")
	w.write(files{"beach (1).jpg": hill})
	for _, absent := range []string{"2/picture", "4/picture", "1/pages/1", "4/pages/0", "9/picture", "b.txt/picture"} {
		equal(t, absent+" "+status(absent, "include"), absent+" 404")
	}
	w.configure("workspaces:\n  w: {path: '$ROOT', writes: review, deny: ['hill*']}\n")
	w.atTerminal("y\n", "trust").wants(0)
	equal(t, status("1/picture", "include")+" "+status("4/pages/3", "include"), "403 403")
}

func TestReviewMarksChangedWordsAndOpensOnNewText(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	filler := strings.Repeat("The tenant keeps the garden tidy. ", 400)
	w, c := planWorld(t, "review", files{
		"terms.txt":  filler + "Rent is due monthly. " + filler,
		"notes.txt":  strings.Repeat("an old line\n", 300),
		"lease.docx": wordFile(t, "The deposit is 900 pounds."),
	})
	b := newBrowser(t)
	p := result[proposal](c.call("propose_operations", args{"note": "First line.\r\n\nSecond line.", "ops": []args{
		planEdit("terms.txt", "monthly", "weekly"),
		planEdit("lease.docx", "900", "950"),
		planOverwrite("notes.txt", "Start afresh.\n"),
	}}))
	b.open(b.review(w) + "/plans/" + p.ID)
	equal(t, b.eval("document.querySelector('blockquote').innerText"), "First line.\nSecond line.")
	equal(t, b.text(".marked :is(del, ins)"), "monthly|weekly|900|950")
	equal(t, strings.ReplaceAll(b.text(inStep(1, ".after .text :is(span, ins)")), "|", ""),
		filler+"Rent is due weekly. "+filler)
	lacks(t, b.text("#steps"), "@@")
	b.checkLayout("words")
	for _, width := range []int64{360, 1100} {
		b.do(chromedp.EmulateViewport(width, 700))
		equal(t, b.eval("document.body.offsetHeight < 3000"), "true")
		equal(t, b.inView(inStep(3, "ins")), true)
	}
}
