package e2e

import (
	"strings"
	"testing"
)

func TestContainmentTwiceForWindowsNames(t *testing.T) {
	t.Parallel()
	w, c := servingTree(t, files{"a.txt": "alpha", ".env": canary})
	otherCase := strings.ToLower(w.root[:1]) + w.path("a.txt")[1:]
	equal(t, c.readText(args{"path": otherCase}).lines(), "alpha")
	for _, path := range []string{"a.txt:stream", ".env::$DATA", ".env.", ".env ", "NUL", `..\home\config.yaml`} {
		answer := c.call("fs_read", args{"path": path})
		// Windows would drop the space from ".env ". Remit takes the name as it is, and so finds nothing.
		codeAmong(t, answer.code(), "invalid_argument outside_workspace access_denied not_found", answer.text)
		lacks(t, answer.text, canary)
	}
}
