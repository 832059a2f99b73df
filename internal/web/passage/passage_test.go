package passage

import (
	"math/rand/v2"
	"strings"
	"testing"

	"remit/internal/text"
)

// drawn writes spans with [ ] round what is changed, and … for what is folded.
func drawn(spans []Span) (s string) {
	for _, span := range spans {
		switch {
		case span.Fold != "":
			s += "…"
		case span.Changed:
			s += "[" + span.Text + "]"
		default:
			s += span.Text
		}
	}
	return s
}

func TestChangedWordsAreMarked(t *testing.T) {
	for _, test := range []struct{ before, after, want string }{
		{"Pay 900 by May.\n", "Pay 950 by May.\n", "Pay [900] by May.\n → Pay [950] by May.\n"},
		{"it is very cold today", "it is quite warm today", "it is [very cold] today → it is [quite warm] today"},
		{"one two\n", "three four five\n", "[one two\n] → [three four five\n]"},
		{"the end", "the end\n", "the end → the end[\n]"},
		{"", "new\n", " → [new\n]"},
		{"今天很冷。\n", "今天很热。\n", "今天很[冷]。\n → 今天很[热]。\n"},
		{`print this \x1b`, "print this \x1b", `print this [\x1b] → print this [\x1b]`},
	} {
		passage := FromDiff(text.DiffProposed([]byte(test.before), []byte(test.after), ""), false)[0]
		if got := drawn(passage.Before) + " → " + drawn(passage.After); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestTextThatOnlyLooksUnchangedIsShownAsWritten(t *testing.T) {
	line := strings.Repeat("* ", 400) + "\n"
	for _, diff := range []string{
		"@@ -1,1 +0,0 @@\n-" + line + "@@ -0,0 +1,1 @@\n+" + line,
		"A program that expects another encoding reads the changed lines as:\n-" + line + "+" + line,
	} {
		passages := FromDiff(diff, true)
		if got := drawn(passages[len(passages)-1].After); got != "["+line+"]" {
			t.Errorf("got %q of %.60q", got, diff)
		}
	}
}

func TestAPassageHasEveryByteAndFoldsNothingNew(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"a", "é", "語", " ", " ", "+", "-", "@@", `\`, strings.Repeat("ü", 300)}
	compose := func() (line string) {
		for range random.IntN(120) {
			line += words[random.IntN(len(words))]
		}
		return line
	}
	for range 200 {
		start, end := compose(), compose()
		before := start + compose() + "old" + end + "\n" + compose()
		after := start + "NEW" + compose() + "\n" + end
		passages := FromDiff(text.DiffProposed([]byte(before), []byte(after), ""), false)
		var was, now string
		for _, span := range passages[0].Before {
			was += span.Text
		}
		for _, span := range passages[0].After {
			now += span.Text
			if strings.Contains(span.Text, "NEW") && (!span.Changed || span.Fold != "") {
				t.Fatalf("new text is unmarked or folded: %+v", span)
			}
		}
		if len(passages) != 1 || was != before || now != after {
			t.Fatalf("%q → %q is shown as %q → %q", before, after, was, now)
		}
	}
}
