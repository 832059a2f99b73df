package doctor

import (
	"strings"
	"testing"
)

func TestOnlyAMacIsToldWhoseGrantTheChecksRanUnder(t *testing.T) {
	found := Diagnosis{OK: true}
	for _, goos := range []string{"linux", "windows", "darwin"} {
		notePrivacy(goos, &found)
	}
	if len(found.Checks) != 1 || !found.OK || !strings.Contains(found.Checks[0].Detail, "does not share") {
		t.Errorf("got %+v", found)
	}
}
