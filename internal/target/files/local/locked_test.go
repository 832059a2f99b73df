package local

import (
	"fmt"
	"strings"
	"testing"
)

func TestALockOnAMacNamesItsRemedy(t *testing.T) {
	const hidden, compressed = 0x8000, 0x20
	for flags, want := range map[uint32]string{
		0:                                     "<nil>",
		hidden | compressed:                   "<nil>",
		hidden | macUserImmutable:             "Get Info",
		macUserAppend:                         "`chflags nouappnd`",
		macUserImmutable | macSystemImmutable: "sudo chflags noschg",
		macSystemAppend:                       "sudo chflags nosappnd",
		macRestricted | macSystemImmutable:    "protected by macOS",
	} {
		if got := fmt.Sprint(lockOnMac(flags)); !strings.Contains(got, want) {
			t.Errorf("flags %#x: got %q, want %q", flags, got, want)
		}
	}
}

func TestOnlyTwoAttributesLockAnItemOnLinux(t *testing.T) {
	for attribute := uint64(1); attribute != 0; attribute <<= 1 {
		if err := lockOnLinux(attribute); (err != nil) != (attribute == linuxImmutable || attribute == linuxAppend) {
			t.Errorf("attribute %#x: got %v", attribute, err)
		}
	}
}
