package client

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	usualFolder   = "Roaming/Claude/"
	packageFolder = "Local/Packages/Claude_a1/LocalCache/Roaming/Claude/"
	secondFolder  = "Local/Packages/Claude_b2/LocalCache/Roaming/Claude/"
	otherServer   = `{"mcpServers": {"other": {"command": "other"}}}`
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// profileWith makes a user's folder that holds some folders, whose names end in a slash, and settings files.
func profileWith(t *testing.T, names ...string) string {
	t.Helper()
	profile := filepath.Join(t.TempDir(), "Ann [work]")
	for _, name := range names {
		folder, file := filepath.Split(name)
		must(t, os.MkdirAll(filepath.Join(profile, folder), 0o700))
		if file != "" {
			must(t, os.WriteFile(filepath.Join(profile, name), []byte(otherServer), 0o600))
		}
	}
	return profile
}

func desktopIn(system, profile string) Client {
	return claudeDesktop(system, filepath.Join(profile, "Roaming"), filepath.Join(profile, "Local"))
}

func TestDesktopSettingsAreChosenByWhichFileExists(t *testing.T) {
	const file = desktopSettingsName
	for _, tt := range []struct {
		name, system string
		present      []string
		want         string // the folder of the file, or "" for no file
		alsoNamed    string
	}{
		{name: "nothing yet", system: "windows", want: usualFolder},
		{name: "empty package", system: "windows", present: []string{packageFolder}, want: packageFolder},
		{
			name:    "empty package and the usual file",
			system:  "windows",
			present: []string{packageFolder, usualFolder + file},
			want:    usualFolder,
		},
		{
			name:    "both files",
			system:  "windows",
			present: []string{packageFolder + file, usualFolder + file},
			want:    packageFolder,
		},
		{
			name:    "a file in the second package",
			system:  "windows",
			present: []string{packageFolder, secondFolder + file},
			want:    secondFolder,
		},
		{
			name:      "a file in each package",
			system:    "windows",
			present:   []string{packageFolder + file, secondFolder + file},
			want:      packageFolder,
			alsoNamed: "Claude_b2",
		},
		{
			name:    "another program's package",
			system:  "windows",
			present: []string{"Local/Packages/Other_a1/LocalCache/Roaming/Claude/" + file},
			want:    usualFolder,
		},
		{name: "macOS", system: "darwin", want: usualFolder},
		{name: "Linux without the folder", system: "linux"},
		{name: "Linux with the folder", system: "linux", present: []string{usualFolder}, want: usualFolder},
	} {
		t.Run(tt.name, func(t *testing.T) {
			profile := profileWith(t, tt.present...)
			want := ""
			if tt.want != "" {
				want = filepath.Join(profile, tt.want, file)
			}
			c := desktopIn(tt.system, profile)
			if c.Path != want {
				t.Errorf("the file is %q, not %q", c.Path, want)
			}
			if (c.Note == "") != (tt.alsoNamed == "") || !strings.Contains(c.Note, tt.alsoNamed) {
				t.Errorf("the note is %q", c.Note)
			}
		})
	}
}

func TestInstallingOnWindowsHidesNoOtherServer(t *testing.T) {
	profile := profileWith(t, packageFolder, usualFolder+desktopSettingsName)
	_, err := desktopIn("windows", profile).Install(t.Context(), Entry{Command: "remit.exe", Args: []string{"serve"}})
	must(t, err)

	if exists(filepath.Join(profile, packageFolder, desktopSettingsName)) {
		t.Error("a new file in the package hides the usual one")
	}
	written, err := os.ReadFile(filepath.Join(profile, usualFolder, desktopSettingsName))
	must(t, err)
	if !strings.Contains(string(written), `"other"`) || !strings.Contains(string(written), "remit.exe") {
		t.Errorf("the settings lack a server: %s", written)
	}
}

func TestGeminiHomeIsHeeded(t *testing.T) {
	home := t.TempDir()
	t.Setenv("GEMINI_CLI_HOME", home)
	c, err := Find("gemini")
	must(t, err)
	if want := filepath.Join(home, ".gemini", "settings.json"); c.Path != want {
		t.Errorf("the file is %q, not %q", c.Path, want)
	}
}
