package hostpath

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

func TestAFinalPathIsSpelledAsARootWasPinned(t *testing.T) {
	for _, tc := range []struct{ final, drive, driveFinal, want string }{
		{`\\?\C:\Users\Ann`, "c:", `\\?\C:\`, `C:\Users\Ann`},
		{`\\?\C:\`, "C:", `\\?\C:\`, `C:\`},
		{`\\?\D:\Photos`, "C:", `\\?\C:\`, `D:\Photos`}, // through a junction
		{`\\?\UNC\nas\home\Taxes`, "Z:", `\\?\UNC\nas\home`, `Z:\Taxes`},
		{`\\?\UNC\nas\home`, "Z:", `\\?\UNC\nas\home\`, `Z:\`},
		{`\\?\UNC\nas\homework`, "Z:", `\\?\UNC\nas\home`, `\\nas\homework`},
		{`\\?\C:\Work\api`, "W:", `\\?\C:\work`, `W:\api`}, // a letter made by subst
		{`\\?\Volume{1}\a`, "C:", `\\?\C:\`, `\\?\Volume{1}\a`},
	} {
		if got := throughDrive(fromFinal(tc.final), tc.drive, fromFinal(tc.driveFinal)); got != tc.want {
			t.Errorf("%s by way of %s: got %s, want %s", tc.final, tc.drive, got, tc.want)
		}
	}
}

func TestResolveAgreesWithEvalSymlinksAndFollowsAJunction(t *testing.T) {
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.MkdirAll(filepath.Join(base, "Real", "inner"), 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	want := filepath.Join(base, "Real", "inner")
	if got, err := Resolve(want); got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	if _, err := Resolve(filepath.Join(want, "missing", "too")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing path gave %v", err)
	}

	link := filepath.Join(base, "link")
	if runtime.GOOS == "windows" {
		err = exec.Command("cmd", "/c", "mklink", "/J", link, filepath.Dir(want)).Run()
	} else {
		err = os.Symlink("Real", link)
	}
	if _, statErr := os.Stat(filepath.Join(link, "inner")); err != nil || statErr != nil {
		t.Skipf("no link or junction can be made here: %v", errors.Join(err, statErr))
	}
	if got, err := Resolve(filepath.Join(link, "inner")); got != want {
		t.Errorf("through a link: got %s, %v; want %s", got, err, want)
	}
}
