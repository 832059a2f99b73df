// Package chooser lists this computer's folders, from which a person picks one on the review page. It lists no file.
package chooser

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// The chooser lists at most maxSubfolders folders, and looks through at most maxEntries items to find them.
const (
	maxSubfolders = 1000
	maxEntries    = 200_000
)

// A Folder is a folder, with the name by which the page shows it.
type Folder struct{ Name, Path string }

// At returns the folder at a path, under its own name. The top of a disk has none, and goes by its path.
func At(path string) Folder {
	_, name := filepath.Split(path)
	return Folder{Name: cmp.Or(name, path), Path: path}
}

// UsualPlaces returns the user's home, those of its usual folders that exist, and the disks.
func UsualPlaces() (places []Folder) {
	home, err := os.UserHomeDir()
	if err != nil {
		return diskPlaces()
	}
	places = append(places, Folder{Name: "Home", Path: home})
	for _, name := range []string{"Desktop", "Documents", "Downloads", "Pictures", "OneDrive", "Dropbox"} {
		places = append(places, Folder{Name: name, Path: filepath.Join(home, name)})
	}
	iCloud := filepath.Join(home, "Library", "Mobile Documents", "com~apple~CloudDocs")
	places = append(places, Folder{Name: "iCloud Drive", Path: iCloud})
	places = slices.DeleteFunc(places, func(place Folder) bool { return !leadsToFolder(place.Path) })
	return append(places, diskPlaces()...)
}

func leadsToFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Subfolders lists the folders in a folder by name, without the hidden ones. partial is set if it left out others.
func Subfolders(path string) (found []Folder, partial bool, err error) {
	parent, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer parent.Close()

	const batch = 1000
	for seen := 0; ; seen += batch {
		entries, err := parent.ReadDir(batch)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, false, err
		}
		if seen >= maxEntries {
			partial = true
			break
		}
		for _, entry := range entries {
			folder := At(filepath.Join(path, entry.Name()))
			isLink := entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 // a junction on Windows is irregular
			isFolder := entry.IsDir() || isLink && leadsToFolder(folder.Path)
			switch {
			case !isFolder || strings.HasPrefix(folder.Name, "."):
			case !utf8.ValidString(folder.Name):
				partial = true
			default:
				found = append(found, folder)
			}
		}
	}

	slices.SortFunc(found, func(a, b Folder) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return found[:min(len(found), maxSubfolders)], partial || len(found) > maxSubfolders, nil
}
