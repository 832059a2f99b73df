package local

import (
	"encoding/binary"
	"slices"
	"testing"
	"unicode/utf16"
)

func TestNamedStreamsAreReadFromWindowsList(t *testing.T) {
	var list []byte
	all := []string{"::$DATA", ":Zone.Identifier:$DATA", ":é😀:$DATA"}
	for i, name := range all {
		units := utf16.Encode([]rune(name))
		entry := make([]byte, (24+2*len(units)+7)/8*8)
		if i < len(all)-1 {
			binary.LittleEndian.PutUint32(entry, uint32(len(entry)))
		}
		binary.LittleEndian.PutUint32(entry[4:], uint32(2*len(units)))
		for j, unit := range units {
			binary.LittleEndian.PutUint16(entry[24+2*j:], unit)
		}
		list = append(list, entry...)
	}
	if got := namedStreams(append(list, make([]byte, 100)...)); !slices.Equal(got, all[1:]) {
		t.Errorf("got %q", got)
	}
	if got := namedStreams(make([]byte, 100)); got != nil { // as a folder's list is
		t.Errorf("an empty list gave %q", got)
	}
}
