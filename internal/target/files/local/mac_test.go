package local

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"remit/internal/tree"
)

// words returns numbers as macOS lays them out.
func words(numbers ...uint32) (buffer []byte) {
	for _, number := range numbers {
		buffer = binary.LittleEndian.AppendUint32(buffer, number)
	}
	return buffer
}

// filesec returns an attrreference_t and the kauth_filesec that it refers to.
func filesec(count, flags uint32, entries ...uint32) []byte {
	body := slices.Concat(words(0x012cc16d), make([]byte, 32), words(count, flags), words(entries...))
	return append(words(8, uint32(len(body))), body...)
}

func TestAMacACLIsCopiedButForWhatWouldStrandTheCopy(t *testing.T) {
	const allow, deny, inherited, read, remove, noInherit = 1, 2, 1 << 4, 1 << 1, 1 << 4, 1 << 17
	reply := func(acl []byte) []byte { return slices.Concat(words(uint32(4+len(acl))), acl, make([]byte, 100)) }
	original := reply(filesec(2, noInherit, 1, 2, 3, 4, allow, read|remove, 5, 6, 7, 8, deny|inherited, read|remove))
	entries, err := aclEntriesOf(original)
	must(t, err)
	want := filesec(2, noInherit, 1, 2, 3, 4, allow, read|remove, 5, 6, 7, 8, deny|inherited, read)
	if got := aclRequest(entries); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}

	for _, none := range [][]byte{reply(nil), reply(words(8, 0)), reply(filesec(aclAbsent, 0))} {
		if entries, err := aclEntriesOf(none); err != nil || !bytes.Equal(aclRequest(entries), filesec(aclAbsent, 0)) {
			t.Errorf("%x holds no ACL, but gives %x, %v", none, entries, err)
		}
	}
	for _, damaged := range [][]byte{original[:70], reply(filesec(3, 0)), reply(words(1<<30, 44))} {
		if _, err := aclEntriesOf(damaged); err == nil {
			t.Errorf("%x is taken for an ACL", damaged)
		}
	}
}

func TestAnAppleDoubleFileGoesWithItsItemWhereTheSystemManagesIt(t *testing.T) {
	rest := []tree.Entry{
		{Name: "a", Kind: tree.File}, {Name: "b", Kind: tree.Folder},
		{Name: "._orphan", Kind: tree.File}, {Name: "c", Kind: tree.File}, {Name: "._c", Kind: tree.Folder},
	}
	all := append([]tree.Entry{{Name: "._a", Kind: tree.File}, {Name: "._b", Kind: tree.File}}, rest...)
	for fsType, want := range map[string][]tree.Entry{"exfat": rest, "msdos": rest, "apfs": all} {
		got := withoutAppleDouble(slices.Clone(all), func() bool { return keepsAppleDouble(fsType) })
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v", fsType, got)
		}
	}
}

func TestOnlyTheZoneOfAMarkOfTheWebIsHandedOn(t *testing.T) {
	got := zoneOf([]byte("[ZoneTransfer]\r\nHostUrl=https://example.com/?ZoneId=0\r\nZoneId=3\r\n"))
	if string(got) != "[ZoneTransfer]\r\nZoneId=3\r\n" || zoneOf([]byte("[ZoneTransfer]\r\n")) != nil {
		t.Errorf("got %q", got)
	}
}
