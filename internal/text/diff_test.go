package text

import (
	"strings"
	"testing"
)

func TestDiff(t *testing.T) {
	const hidden = "Only line ends, encoding or masked text differ.\n"
	for _, tt := range []struct{ before, after, encoding, want string }{
		{"a\x00", "a\x00", "", ""},
		{"a\r\nb\r\n", "a\r\nc\r\n", "", "@@ -1,2 +1,2 @@\n a\n-b\n+c\n"},
		{"", "\xe9\n", "latin1", "@@ -0,0 +1,1 @@\n+é\n"},
		{key + "\n", "", "", "@@ -1,6 +0,0 @@\n-" + strings.ReplaceAll(stars(key), "\n", "\n-") + "\n"},
		{"a", "a\x00", "", "Binary content differs.\n"},
		{"a\n", "\ufeffa\r\n", "", hidden},
		{key, strings.ReplaceAll(key, "RSA", "DSA"), "", hidden},
	} {
		if got := Diff([]byte(tt.before), []byte(tt.after), tt.encoding); got != tt.want {
			t.Errorf("Diff(%q, %q) = %q, want %q", tt.before, tt.after, got, tt.want)
		}
	}
}
