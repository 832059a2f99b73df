package word

import (
	"slices"
	"testing"

	"remit/internal/document/markdown"
)

func TestLegalNumbersAreDigitsAndKeepALeadingZero(t *testing.T) {
	list := List{Counts: &Counts{}}
	list.Levels[0] = &Level{Format: markdown.UpperRoman, Start: 2, Pattern: "Article \x00"}
	list.Levels[1] = &Level{
		Format:       markdown.DecimalZero,
		Start:        1,
		Pattern:      "Section \x00.\x01",
		Legal:        true,
		RestartLimit: ListLevels,
	}
	var got []string
	for _, level := range []int{0, 1, 1, 2, 0, 1} {
		got = append(got, list.Next(level))
	}
	want := []string{"Article II", "Section 2.01", "Section 2.02", "-", "Article III", "Section 3.01"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFieldLink(t *testing.T) {
	for instruction, want := range map[string]string{
		` hyperlink \O "tip" "https://a.example" \L "top" \h`: "https://a.example#top",
		`HYPERLINK"https://a.example"`:                        "https://a.example",
		`HYPERLINK "C:\\My files\\a.doc"`:                     `C:\My files\a.doc`,
		`HYPERLINK \l "top"`:                                  "",
		`INCLUDEPICTURE "https://a.example"`:                  "",
	} {
		if got := ParseField(instruction).Link(); got != want {
			t.Errorf("%s: got %q, want %q", instruction, got, want)
		}
	}
}

func TestFieldText(t *testing.T) {
	for instruction, want := range map[string]string{
		`SYMBOL 109 \f "Symbol" \s 12`: "μ",
		`SYMBOL 0163`:                  "£",
		`SYMBOL 0xA3`:                  "£",
		`SYMBOL`:                       "",
		`GOTOBUTTON end Go on`:         "Go on",
		`MACROBUTTON`:                  "",
		`EQ \o\ad(\s\up 9(とう),東) `:     "東",
		` EQ \f(1,2)`:                  `{EQ \f(1,2)}`,
		`PAGE`:                         "",
	} {
		if got := ParseField(instruction).Text(markdown.NewBudget(0), "Arial"); got != want {
			t.Errorf("%s: got %q, want %q", instruction, got, want)
		}
	}
}

func TestParagraphShowsItsNumberButNoBulletWithoutAnItem(t *testing.T) {
	for want, paragraph := range map[string]Paragraph{
		"2.":       {Label: "2."},
		"":         {Label: "-"},
		"☐":        {Label: "- ☐"},
		"## -1- a": {Text: "a", Outline: 2, Label: "-1-"},
		"# a":      {Text: "a", Outline: 1, Label: "-"},
		"- a":      {Text: "a", Outline: 10, Label: "-"},
	} {
		out := markdown.NewBudget(1 << 10).NewBuilder()
		paragraph.Write(out)
		if out.String() != want {
			t.Errorf("%+v: got %q, want %q", paragraph, out, want)
		}
	}
}
