package files

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

// Some clients send every field that the schema lists, blank where they have nothing to say.
func TestBlankFieldsSayNothing(t *testing.T) {
	for _, test := range []struct {
		op   Operation
		byID bool
	}{
		{op: Operation{Op: CreateFolder, Path: "a"}},
		{op: Operation{Op: Move, Path: "a", To: "b"}},
		{op: Operation{Op: MoveMatching, Glob: "*", To: "b"}},
		{op: Operation{Op: Write, Path: "a"}},
		{op: Operation{Op: Trash, Path: "a"}},
		{op: Operation{Op: Trash, ByID: ByID{FileID: "1AbC"}}, byID: true},
		{op: Operation{Op: CreateFolder, ByID: ByID{ParentID: "1AbC"}}, byID: true}, // its blank name is rejected later
	} {
		op := test.op
		op.NewName, op.Content, op.NewText, op.Name = new(""), new(""), new(""), new("")
		if err := op.checkFields(); err != nil || op.usesIDs() != test.byID {
			t.Errorf("%s: by id is %v, and the error %v", op.Summary(), op.usesIDs(), err)
		}
	}
}

func TestANameBesideAPathIsRefused(t *testing.T) {
	if err := (Operation{Op: CreateFolder, Path: "a", ByID: ByID{Name: new("b")}}).checkFields(); err == nil {
		t.Error("it was accepted")
	}
}

func TestTheSchemaListsExactlyTheOperationsInTheTable(t *testing.T) {
	field, _ := reflect.TypeFor[Operation]().FieldByName("Op")
	listed := strings.Split(field.Tag.Get("enum"), ",")
	listed = slices.DeleteFunc(listed, func(name string) bool { return Op(name).OnlyInMail() })
	if len(listed) != len(operationKinds) {
		t.Errorf("the schema lists %d operations, and the table has %d", len(listed), len(operationKinds))
	}
	for _, name := range listed {
		if operationKinds[Op(name)].expand == nil {
			t.Errorf("the table does not expand %s", name)
		}
	}
}
