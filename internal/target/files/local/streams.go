package local

import (
	"encoding/binary"
	"unicode/utf16"
)

// namedStreams returns the names, such as ":Zone.Identifier:$DATA", in Windows's list of a file's streams. It leaves
// out the content's own, which has no name. The list is a chain of FILE_STREAM_INFO.
func namedStreams(list []byte) (names []string) {
	const nameOffset = 24
	for len(list) >= nameOffset {
		next := int(binary.LittleEndian.Uint32(list))
		encoded := list[nameOffset:]
		units := make([]uint16, min(int(binary.LittleEndian.Uint32(list[4:])), len(encoded))/2)
		for i := range units {
			units[i] = binary.LittleEndian.Uint16(encoded[2*i:])
		}
		if name := string(utf16.Decode(units)); name != "" && name != "::$DATA" {
			names = append(names, name)
		}
		if next == 0 || next > len(list) {
			break
		}
		list = list[next:]
	}
	return names
}
