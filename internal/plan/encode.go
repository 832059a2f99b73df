package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

// stored is a Step as JSON can hold it: a name that is not UTF-8 goes as bytes.
type stored struct {
	Step
	RawPath []byte `json:"raw_path,omitempty"`
	RawTo   []byte `json:"raw_to,omitempty"`
}

// Encode returns the step's stored form.
func (s Step) Encode() ([]byte, error) {
	form := stored{Step: s}
	if !utf8.ValidString(s.Path) || !utf8.ValidString(s.To) {
		form.Path, form.To, form.RawPath, form.RawTo = "", "", []byte(s.Path), []byte(s.To)
	}
	return json.Marshal(form)
}

// Decode is the reverse of Encode.
func Decode(body []byte) (Step, error) {
	var form stored
	if err := json.Unmarshal(body, &form); err != nil {
		return Step{}, fmt.Errorf("reading a stored step: %w", err)
	}
	if form.RawPath != nil {
		form.Path, form.To = string(form.RawPath), string(form.RawTo)
	}
	return form.Step, nil
}

// Hash identifies a plan: its workspace, and its steps with their content and
// assumptions. It is taken over the stored bytes, so it outlives changes to Step.
func Hash(workspace, identity string, encoded [][]byte) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "remit plan 1\n%q\n%q\n", workspace, identity)
	for _, body := range encoded {
		fmt.Fprintf(sum, "%d\n%s\n", len(body), body)
	}
	return hex.EncodeToString(sum.Sum(nil))
}
