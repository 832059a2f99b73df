package files

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"remit/internal/store/blob"
	"remit/internal/tree"
)

func plainMove() Step {
	return Step{
		Number:   7,
		Op:       Move,
		Path:     "a/<b> & \"c\"\u2028é.txt",
		To:       "all/\xff.txt",
		Expect:   Expect{Kind: tree.File, ID: "12", Version: "3@4"},
		Contents: Contents{Files: 1, Bytes: 3},
		Matched:  true,
	}
}

func TestOrdinaryStepsAndTheirReversesAreHeldCompactly(t *testing.T) {
	across := plainMove()
	across.Workspace, across.ToWorkspace, across.Warning = "here", "there", "it is synced"
	steps := []Step{
		plainMove(),
		across,
		{Op: Trash, Path: "a", Keep: "p/1", Remote: RemoteIDs{Item: "id"}},
		{Op: Copy, Path: "a", To: "b", Keep: "p/1"},
		{Op: Write, Path: "a", Content: []byte("\x00"), Hash: "new", Keep: "p/1"},
		{Op: Edit, Path: "a", Expect: Expect{Hash: "old"}, Splice: Splice{Cut: 1}, Diff: "-a\n", Hash: "new"},
		{Op: Extract, Path: "a", Blob: blob.Ref{Plan: "p"}, Sources: []Source{{Path: "z"}}, Modified: time.Unix(1, 0)},
	}
	for _, step := range steps {
		steps = append(steps, Done{Step: step, Receipt: "fingerprint"}.Reverse())
	}
	for _, step := range steps {
		body := step.Envelope().Body
		if _, isCompact := body.(*compactStep); !isCompact {
			t.Errorf("%+v is held as a %T", step, body)
		}
		if got, want := body.Preview(), step.Preview(); !reflect.DeepEqual(got, want) {
			t.Errorf("the preview is %+v, want %+v", got, want)
		}
	}
}

func TestAnEnvelopeKeepsEveryFieldAndItsStoredForm(t *testing.T) {
	step := plainMove()
	changeEachField(t, "Step", reflect.ValueOf(&step).Elem(), func(name string) {
		envelope := step.Envelope()
		if got := StepOf(envelope); !reflect.DeepEqual(got, step) {
			t.Errorf("with %s set, got %+v, want %+v", name, got, step)
		}
		want, _ := json.Marshal(&step)
		if got, err := envelope.Encode(); err != nil || !bytes.Equal(got, want) {
			t.Errorf("with %s set, it is stored as %s (%v), want %s", name, got, err, want)
		}
	})
}

func TestAnEnvelopeKeepsATextThatHoldsTheSeparator(t *testing.T) {
	step := plainMove()
	step.Path = "a" + textEnd + "b"
	if got := StepOf(step.Envelope()); !reflect.DeepEqual(got, step) {
		t.Errorf("got %+v, want %+v", got, step)
	}
}

// changeEachField gives each field beneath v another value in turn, calls check, and puts the old value back.
func changeEachField(t *testing.T, name string, v reflect.Value, check func(name string)) {
	t.Helper()
	old := reflect.New(v.Type()).Elem()
	old.Set(v)
	defer v.Set(old)
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1, 0)))
	case v.Type() == reflect.TypeFor[Op]():
		v.SetString(string(Copy))
	case v.Type() == reflect.TypeFor[Disk]():
		v.Set(reflect.ValueOf(struct{ Disk }{}))
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			changeEachField(t, name+"."+field.Name, value, check)
		}
		return
	case kind == reflect.String:
		v.SetString(name)
	case kind == reflect.Bool:
		v.SetBool(!v.Bool())
	case v.CanInt():
		v.SetInt(99)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	default:
		t.Fatalf("this test cannot yet set %s, which is a %s", name, v.Type())
	}
	check(name)
}
