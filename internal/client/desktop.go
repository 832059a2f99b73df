package client

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const desktopSettingsName = "claude_desktop_config.json"

// claudeDesktop returns Claude Desktop as it is installed on a system, such as "windows". config is the
// user's configuration folder, and localAppData is Windows' folder of that name.
func claudeDesktop(system, config, localAppData string) Client {
	c := Client{ID: "claude-desktop", Title: "Claude Desktop", serversKey: "mcpServers"}
	if config == "" {
		return c
	}
	usual := filepath.Join(config, "Claude", desktopSettingsName)
	switch {
	case system == "windows":
		candidates := windowsDesktopSettings(usual, packagedDesktopSettings(localAppData))
		c.Path = candidates[0]
		if len(candidates) > 1 {
			c.Note = "Claude Desktop has more than one package here. If Remit does not appear, " +
				"`remit install claude-desktop --print` shows what to add to " +
				strings.Join(candidates[1:], " or ") + "."
		}
	case system == "darwin" || exists(filepath.Dir(usual)):
		// On Linux no folder is documented, so it must already exist.
		c.Path = usual
	}
	return c
}

// windowsDesktopSettings returns the settings file that Claude Desktop reads on Windows, or several if
// they are equally likely.
//
// The packaged (MSIX) build sees a file in its package's folder in place of the usual one, and sees the
// usual one while it has no such file. So a new file in the package would hide every server in the usual one.
// With no file at all, a package that has been run gets the new one.
func windowsDesktopSettings(usual string, packaged []string) []string {
	present := slices.DeleteFunc(slices.Clone(packaged), func(path string) bool { return !exists(path) })
	switch {
	case len(present) > 0:
		return present
	case exists(usual) || len(packaged) == 0:
		return []string{usual}
	}
	return packaged
}

// packagedDesktopSettings returns where each of Claude Desktop's packages would keep its settings file.
func packagedDesktopSettings(localAppData string) (paths []string) {
	if localAppData == "" {
		return nil
	}
	// This is not a glob, because a user's name may hold brackets.
	packages := filepath.Join(localAppData, "Packages")
	entries, _ := os.ReadDir(packages) // a package that cannot be listed cannot be edited either
	for _, entry := range entries {
		folder := filepath.Join(packages, entry.Name(), "LocalCache", "Roaming", "Claude")
		if strings.HasPrefix(entry.Name(), "Claude_") && exists(folder) {
			paths = append(paths, filepath.Join(folder, desktopSettingsName))
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
