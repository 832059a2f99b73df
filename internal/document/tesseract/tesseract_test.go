package tesseract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"remit/internal/document"
	"remit/internal/document/pdf/pdftest"
	"remit/internal/document/picture"
	"remit/internal/document/program"
)

// A runnerFunc is a program.Runner that answers each command with a function.
type runnerFunc func(context.Context, program.Command) ([]byte, error)

func (runnerFunc) Find(...string) (program.Program, bool) { return program.Program{}, true }

func (f runnerFunc) Run(ctx context.Context, command program.Command) (program.Output, error) {
	stdout, err := f(ctx, command)
	return program.Output{Stdout: stdout}, err
}

// installed returns an engine that runs the real program, and a count of its runs.
func installed(t *testing.T) (Engine, *int) {
	t.Helper()
	if _, err := exec.LookPath(Name); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil || testing.Short() {
		t.Skip("it takes tesseract, and a few seconds")
	}
	runs := new(int)
	run := func(ctx context.Context, command program.Command) ([]byte, error) {
		*runs++
		cmd := exec.CommandContext(ctx, Name, command.Args...)
		cmd.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
		cmd.Stdin = bytes.NewReader(command.Input)
		stdout, err := cmd.Output()
		if err != nil {
			return nil, &program.Failure{Name: Name, Reason: err.Error()}
		}
		return stdout, nil
	}
	return Engine{Languages: []string{"eng"}, runner: runnerFunc(run), orientation: true}, runs
}

func TestAReceiptKeepsItsAmountsBesideTheirLabels(t *testing.T) {
	engine, runs := installed(t)
	const receipt = "Milk\t2.49\nBread\t3.15\nCoffee beans\t12.75\nTOTAL\t18.39"
	page, err := engine.Recognize(t.Context(), picture.PrepareScan(pdftest.Print(image.Pt(260, 110), 14, receipt), 0))
	if err != nil || *runs != 1 {
		t.Fatalf("%d runs, %v", *runs, err)
	}
	oneSpace := strings.NewReplacer("\t", " ")
	for i, line := range strings.Split(strings.TrimSpace(page.Text), "\n") {
		if strings.Join(strings.Fields(line), " ") != oneSpace.Replace(strings.Split(receipt, "\n")[i]) {
			t.Errorf("got\n%s", page.Text)
		}
	}
	if !strings.Contains(page.Text, "18.39") {
		t.Errorf("got\n%s", page.Text)
	}
}

func TestAShortLineIsReadWhicheverWayUp(t *testing.T) {
	engine, _ := installed(t)
	const phrase = "Boiler warranty number 5521"
	upright, err := newBitmap(picture.PrepareScan(pdftest.Print(image.Pt(500, 100), 30, phrase), 0))
	if err != nil {
		t.Fatal(err)
	}
	for _, quarters := range []int{1, 2} {
		turned := upright.turned(quarters)
		file := append(fmt.Appendf(nil, pgmHeader, turned.width, turned.height), turned.pixels...)
		page, err := engine.Recognize(t.Context(), document.Scan{Data: file})
		if strings.TrimSpace(page.Text) != phrase || err != nil {
			t.Errorf("turned %d times: %q, %v", quarters, page.Text, err)
		}
	}
}

func TestMerge(t *testing.T) {
	at := func(text string, left, top, right int, confidence float64) word {
		return word{text: text, box: image.Rect(left, top, right, top+10), confidence: confidence}
	}
	rows := []word{
		at("Coffee", 0, 20, 50, 96), at("12.75", 100, 20, 140, 95), at("Subtotal", 0, 40, 70, 96),
		at("TOTAI", 0, 60, 50, 30), at("Uy", 200, 60, 220, 20),
	}
	blocks := []word{at("MARKET", 0, 0, 60, 96), at(".75", 115, 20, 140, 97), at("TOTAL", 0, 60, 50, 95)}
	var got []string
	for _, w := range merge(blocks, rows) {
		got = append(got, w.text)
	}
	if want := []string{"Coffee", "12.75", "Subtotal", "TOTAL", "MARKET"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if isDoubtful(rows[:3]) || !isDoubtful(append(rows[:3:3], at("3.18", 0, 0, 40, 70))) {
		t.Error("want a page in doubt only once it has an unsure number")
	}
}

func TestCatalogNoticesANewLanguage(t *testing.T) {
	folder, languages, asked := t.TempDir(), "eng\n", 0
	runner := runnerFunc(func(context.Context, program.Command) ([]byte, error) {
		asked++
		return fmt.Appendf(nil, "List of available languages in \"%s\" (1):\n%s", folder, languages), nil
	})
	var catalog Catalog
	check := func(wantAsked int, wantMissing ...string) Engine {
		t.Helper()
		engine, err := catalog.Engine(t.Context(), runner, program.Program{Version: "1"}, []string{"deu", "eng"})
		if err != nil || asked != wantAsked || !slices.Equal(engine.Missing, wantMissing) {
			t.Fatalf("asked %d times, missing %q, %v", asked, engine.Missing, err)
		}
		return engine
	}
	before := check(1, "deu")
	check(1, "deu")
	languages = "deu\neng\n"
	if err := os.Chtimes(folder, time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	if check(2).Version() == before.Version() {
		t.Error("the version did not change with the languages")
	}
}

func TestAMalformedScanIsRefused(t *testing.T) {
	for _, data := range []string{"", "P5\n2 2\n255\nabc", "P5\n-1 -1\n255\na", "\x89PNG"} {
		if _, err := (Engine{}).Recognize(t.Context(), document.Scan{Data: []byte(data)}); err == nil {
			t.Errorf("%q was accepted", data)
		}
	}
	if b, err := newBitmap(document.Scan{Data: []byte("P5\n2 1\n255\n\n ")}); err != nil || string(b.pixels) != "\n " {
		t.Errorf("pixels that look like white space gave %q, %v", b.pixels, err)
	}
}

func FuzzParseWords(f *testing.F) {
	f.Add([]byte("level\tpage_num\n5\t1\t1\t1\t1\t1\t2\t3\t40\t10\t96.5\tTotal\n5\t1\t1\t1\t1\t2\t60\t3\t9\t9\t50\t12\n"))
	f.Add([]byte("level\t\n5\t1\n"))
	page := bitmap{width: 8, height: 8, pixels: make([]byte, 64)}
	f.Fuzz(func(t *testing.T, output []byte) {
		words, err := parseWords(output)
		if _, isFailure := errors.AsType[*program.Failure](err); err != nil && !isFailure {
			t.Fatal(err)
		}
		page.without(words)
		if merged := merge(words, words[:len(words)/2]); len(merged) > 2*len(words) {
			t.Errorf("%d words became %d: %s", len(words), len(merged), layOut(merged))
		}
		layOut(words)
	})
}
