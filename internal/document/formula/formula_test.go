package formula

import (
	"strings"
	"testing"
)

func TestStoreWritesWhatAFileHolds(t *testing.T) {
	for typed, want := range map[string]Stored{
		`sum(a1:b2, 'It''s'!c3)%`:    {Text: `SUM(A1:B2, 'It''s'!C3)%`},
		`IF(A1<>"a""(",,-1.5E+3)`:    {Text: `IF(A1<>"a""(",,-1.5E+3)`},
		`xlookup(1,A:A,B:B,#N/A)`:    {Text: `_xlfn.XLOOKUP(1,A:A,B:B,#N/A)`},
		`_xlfn.CONCAT("IFS(")`:       {Text: `_xlfn.CONCAT("IFS(")`},
		`LET(x,{1,2;3,4},SUM(x)+y)`:  {Text: `_xlfn.LET(_xlpm.x,{1,2;3,4},SUM(_xlpm.x)+y)`},
		`Sales[@Cost]*Sales[@[a b]]`: {Text: `Sales[[#This Row],[Cost]]*Sales[[#This Row],[a b]]`},
		`SUM(A1:A3*B1:B3)`:           {Text: `SUM(A1:A3*B1:B3)`, Array: true},
		`SUM(LEN(A1:A3))`:            {Text: `SUM(LEN(A1:A3))`, Array: true},
		`SUM(FILTER(A:A,B:B))`:       {Text: `SUM(_xlfn._xlws.FILTER(A:A,B:B))`, Array: true},
		`WEBSERVICE(A1)`:             {Text: `_xlfn.WEBSERVICE(A1)`, Outside: "WEBSERVICE"},
	} {
		if got, err := Store(typed); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", typed, got, err)
		}
	}
}

func TestStoreRefusesWhatWouldDamageAFile(t *testing.T) {
	for _, typed := range []string{
		"", "SUM(A1", "A1)", "A1+", "=A1", "1 2", `"a`, "SUM(A1;B1)", "1,5", "A1**2", "[@Cost]", "T[[a]", "$5",
		"[Book.xlsx]S!A1", "a|'b'!A1", "A1#", "'Sheet", "{1,2)", strings.Repeat("1+", 5000) + "1",
	} {
		if got, err := Store(typed); err == nil {
			t.Errorf("%.40s was stored as %.40s", typed, got.Text)
		}
	}
}

func FuzzFormula(f *testing.F) {
	f.Add(`SUMIF('a b':c!$A1:B$2,"x""",T[[#This Row],[a']b]])+[1]S!n LET(x,1,x)`)
	f.Fuzz(func(t *testing.T, text string) {
		var joined strings.Builder
		for _, token := range tokenize(text) {
			joined.WriteString(token.space + token.prefix + token.text)
		}
		if rest, ok := strings.CutPrefix(text, joined.String()); !ok || strings.TrimSpace(rest) != "" {
			t.Errorf("the tokens give %q", joined.String())
		}
		inputs, _ := Inputs(text)
		for _, input := range inputs {
			Specifiers(input.Columns)
			if WholeSheet.Union(input.Area) != WholeSheet {
				t.Errorf("%v is outside a sheet", input.Area)
			}
		}
		if stored, err := Store(text); err == nil && stored.Text == "" {
			t.Error("an empty formula was stored")
		}
	})
}

func TestShiftFormula(t *testing.T) {
	for formula, want := range map[string]string{
		`SUM(A1:$B2,C$3)*2`:             `SUM(B3:$B4,D$3)*2`,
		`LOG10(A1)&"A1"&'Q1 A1'!A1`:     `LOG10(B3)&"A1"&'Q1 A1'!B3`,
		`SUM(A:A,1:$2)+Q1!A1+TAX+1E5`:   `SUM(B:B,3:$2)+Q1!B3+TAX+1E5`,
		`T1[[A1]:[B1]]+SUM(Jan:Mar!A1)`: `T1[[A1]:[B1]]+SUM(Jan:Mar!B3)`,
	} {
		if got := Shift(formula, 2, 1); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestShownDropsMarksButNotFromTexts(t *testing.T) {
	const want = `CONCAT("_xlfn.IFS",SORT(x))`
	if got := Shown(`=_xlfn.CONCAT("_xlfn.IFS",_xlfn._xlws.SORT(_xlpm.x))`); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStoreRefusesUnseenCharactersOutsideQuotes(t *testing.T) {
	for _, typed := range []string{"\u00a0", "SUM(A1,\u00a0B1)", "1\u202f000", "\u200bA1"} {
		if _, err := Store(typed); err == nil || !strings.Contains(err.Error(), "cannot be seen") {
			t.Errorf("%+q gave %v", typed, err)
		}
	}
	const quoted = "'a\u00a0b'!A1&\"\u00a0\"&Sales[a\u00a0b]"
	if stored, err := Store(quoted); err != nil || stored.Text != quoted {
		t.Errorf("%+q gave %+q, %v", quoted, stored.Text, err)
	}
}
