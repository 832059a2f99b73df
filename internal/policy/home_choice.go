package policy

import (
	"os"
	"path/filepath"
)

// windowsHome returns Remit's home on Windows, given the user's profile and local AppData folders.
//
// A new home is in the profile. Claude Desktop is a packaged app, and what its servers write under AppData goes to a
// folder of the package's own, which a terminal does not see there and which uninstalling destroys. A home that an
// earlier release made, in either of those places, stays the home until a person moves it.
func windowsHome(profile, localAppData string) string {
	homes := []string{filepath.Join(profile, ".remit")}
	if localAppData != "" {
		homes = append(homes, filepath.Join(localAppData, "remit"))
		packages, _ := os.ReadDir(filepath.Join(localAppData, "Packages")) // there may be none
		for _, entry := range packages {
			if isClaude, _ := filepath.Match("Claude_*", entry.Name()); isClaude {
				homes = append(homes, filepath.Join(localAppData, "Packages", entry.Name(), "LocalCache", "Local", "remit"))
			}
		}
	}
	// Any command leaves a database, so a home that has a configuration comes first.
	for _, mark := range []string{configName, "state.db"} {
		for _, home := range homes {
			if _, err := os.Stat(filepath.Join(home, mark)); err == nil {
				return home
			}
		}
	}
	return homes[0]
}
