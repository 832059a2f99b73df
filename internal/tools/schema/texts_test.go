package schema

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"
)

func TestObjectOfTexts(t *testing.T) {
	type arguments struct {
		Tags map[string]string `json:"tags" max:"3"`
	}
	for _, tc := range []struct {
		tags, failure string
		want          map[string]string
	}{
		{
			tags: `{"a": "é\n", "b": 1.50 , "c": true, "d": null}`,
			want: map[string]string{"a": "é\n", "b": "1.50", "c": "true"},
		},
		{tags: `"{\"a\": \"b\"}"`, want: map[string]string{"a": "b"}},
		{tags: `null`},
		{tags: `{"a": ["b"]}`, failure: `tags["a"] must be of type string`},
		{tags: `{"a": {}}`, failure: `tags["a"] must be of type string`},
		{tags: `["a"]`, failure: "tags must be of type object"},
		{tags: `{"a": 1, "b": 2, "c": 3, "d": 4}`, failure: "at most 3"},
	} {
		got, err := Decode[arguments](For[arguments](), json.RawMessage(`{"tags": `+tc.tags+`}`))
		if !maps.Equal(got.Tags, tc.want) || (err != nil) != (tc.failure != "") ||
			err != nil && !strings.Contains(err.Error(), tc.failure) {
			t.Errorf("%s gave %v, %v; want %v, %q", tc.tags, got.Tags, err, tc.want, tc.failure)
		}
	}
}

func TestArgumentsAreTakenInBothSpellings(t *testing.T) {
	type arguments struct {
		MaxLines int    `json:"maxLines" default:"400"`
		FileID   string `json:"file_id" required:"true"`
	}
	got, err := Decode[arguments](For[arguments](), json.RawMessage(`{"max_lines": 3, "fileId": "a"}`))
	if err != nil || got != (arguments{MaxLines: 3, FileID: "a"}) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err = Decode[arguments](For[arguments](), json.RawMessage(`{"file_id": "a", "fileId": "b"}`))
	if err == nil || !strings.Contains(err.Error(), "Give it once") {
		t.Errorf("two spellings gave %v", err)
	}
}

func TestAnErrorInAListSaysWhichItemHasIt(t *testing.T) {
	type arguments struct {
		Data []struct {
			Range string `json:"range" required:"true"`
		} `json:"data"`
	}
	for data, want := range map[string]string{
		`[{"range": "A1"}, {}]`: "] In data[1]: range is required",
		`[{"range": "A1"}, 2]`:  "] data[1] must be of type object",
	} {
		_, err := Decode[arguments](For[arguments](), json.RawMessage(`{"data": `+data+`}`))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", data, err, want)
		}
	}
}
