package files

import (
	"encoding/json"
	"reflect"
	"strings"
	"time"

	"remit/internal/plan"
	"remit/internal/store/blob"
)

// A compactStep is how an envelope holds a Step that uses none of the rare fields, in a fraction of the memory.
// Long plans consist of such steps. The form exists only in memory, and everything that reads or stores it goes
// through the Step that it expands to.
type compactStep struct {
	number, undoes int
	files          int // this and bytes are of Contents
	bytes          int64
	matched        bool
	texts          string          // the step's textFields, each followed by textEnd
	content        *compactContent // nil for a step that has none of those fields
}

// A compactContent holds the fields that only a step which writes a file needs.
type compactContent struct {
	content    []byte
	splice     Splice
	diff       string
	blob       blob.Ref
	sources    []Source
	modified   time.Time
	quarantine []byte
}

// textEnd ends each of a compactStep's texts. A step that has it within one is held as it is.
const textEnd = "\x00"

// textFields returns the step's short strings, of which most are empty in any one step.
func (s *Step) textFields() [20]*string {
	return [...]*string{
		(*string)(&s.Op), (*string)(&s.Asked), &s.Path, &s.To, &s.Workspace, &s.ToWorkspace, &s.Keep, &s.From,
		(*string)(&s.Expect.Kind), &s.Expect.ID, &s.Expect.Version, &s.Expect.Hash, &s.Expect.Fingerprint,
		&s.Hash, &s.Origin, &s.Remote.Item, &s.Audience, &s.ReviewReason, &s.Warning, &s.Irreversible,
	}
}

// bodyOf returns a copy of a step for an envelope to hold. It is a compactStep if that loses nothing.
func bodyOf(step *Step) plan.Body {
	rest := *step
	texts := make([]byte, 0, 256)
	for _, field := range rest.textFields() {
		if !strings.Contains(*field, textEnd) {
			texts = append(texts, take(field)...)
		}
		texts = append(texts, textEnd...)
	}
	compact := compactStep{
		number:  take(&rest.Number),
		undoes:  take(&rest.Undoes),
		files:   take(&rest.Contents.Files),
		bytes:   take(&rest.Contents.Bytes),
		matched: take(&rest.Matched),
		texts:   string(texts),
	}
	content := compactContent{
		content:    take(&rest.Content),
		splice:     take(&rest.Splice),
		diff:       take(&rest.Diff),
		blob:       take(&rest.Blob),
		sources:    take(&rest.Sources),
		modified:   take(&rest.Modified),
		quarantine: take(&rest.Quarantine),
	}
	if !isZero(&rest) { // so a field that is added to Step needs no change here
		return new(*step)
	}
	if !isZero(&content) {
		compact.content = new(content)
	}
	return new(compact)
}

func isZero[T any](value *T) bool { return reflect.ValueOf(value).Elem().IsZero() }

// take returns a field's value, and clears the field.
func take[T any](field *T) T {
	var zero T
	value := *field
	*field = zero
	return value
}

func (c *compactStep) expand() Step {
	step := Step{
		Number:   c.number,
		Undoes:   c.undoes,
		Matched:  c.matched,
		Contents: Contents{Files: c.files, Bytes: c.bytes},
	}
	texts := c.texts
	for _, field := range step.textFields() {
		*field, texts, _ = strings.Cut(texts, textEnd)
	}
	if c.content != nil {
		step.Content = c.content.content
		step.Splice = c.content.splice
		step.Diff = c.content.diff
		step.Blob = c.content.blob
		step.Sources = c.content.sources
		step.Modified = c.content.modified
		step.Quarantine = c.content.quarantine
	}
	return step
}

// Preview implements plan.Body.
func (c *compactStep) Preview() plan.Preview {
	step := c.expand()
	return step.Preview()
}

// Details implements plan.Body.
func (c *compactStep) Details() plan.Details {
	step := c.expand()
	return step.Details()
}

// MarshalJSON returns the stored form of the Step.
func (c *compactStep) MarshalJSON() ([]byte, error) { return json.Marshal(new(c.expand())) }
