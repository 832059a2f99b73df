package policy

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAWindowsHomeIsNewInTheProfileAndOtherwiseStaysWhereItIs(t *testing.T) {
	const (
		fresh      = ".remit"
		released   = "AppData/Local/remit"
		redirected = "AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Local/remit"
	)
	for name, tc := range map[string]struct {
		files []string
		want  string
	}{
		"nothing":                 {want: fresh},
		"a released home":         {files: []string{released + "/config.yaml"}, want: released},
		"only its database":       {files: []string{released + "/state.db"}, want: released},
		"one that was redirected": {files: []string{redirected + "/config.yaml", released + "/state.db"}, want: redirected},
		"one that was moved":      {files: []string{fresh + "/config.yaml", released + "/config.yaml"}, want: fresh},
		"a stray new database":    {files: []string{fresh + "/state.db", released + "/config.yaml"}, want: released},
	} {
		profile := filepath.Join(t.TempDir(), "Ann [work]")
		for _, file := range tc.files {
			path := filepath.Join(profile, file)
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		got := windowsHome(profile, filepath.Join(profile, "AppData", "Local"))
		if want := filepath.Join(profile, tc.want); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}
