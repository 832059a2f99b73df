package pdf

import (
	"bytes"
	"testing"

	"remit/internal/document/pdf/pdftest"
)

func TestAnInstanceGetsNothingOfAnEarlierDocument(t *testing.T) {
	if _, err := engine.Text(section(pdftest.Make("Confidential")), limits); err != nil {
		t.Fatal(err)
	}
	spare := engine.heaps.spare.Load()
	if spare == nil {
		t.Fatal("the heap was not kept")
	}
	size := cap(*spare)
	memory := engine.heaps.Allocate(0, 0).Reallocate(uint64(size))
	if &memory[0] != &(*spare)[:1][0] || bytes.Count(memory, []byte{0}) != size {
		t.Error("want the same memory again, filled with zeros")
	}
}
