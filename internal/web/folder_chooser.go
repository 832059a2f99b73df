package web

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

	"remit/internal/fault"
	"remit/internal/settings"
	"remit/internal/text"
)

// The chooser lists at most maxSubfolders folders, and looks through at most maxChooserEntries items to find them.
const (
	maxSubfolders     = 1000
	maxChooserEntries = 200_000
)

var errUnreadableFolder = fault.New(fault.AccessDenied,
	"Remit is not permitted to open that folder. Check its permissions, and your computer’s privacy settings.")

// A folderLink is a folder, with the name by which the page shows it.
type folderLink struct{ Name, Path string }

// linkTo returns the link to a folder by its own name. The top of a disk has none, and goes by its path.
func linkTo(path string) folderLink {
	_, name := filepath.Split(path)
	return folderLink{Name: cmp.Or(name, path), Path: path}
}

// A chooserView is one folder in the chooser.
type chooserView struct {
	Places     []folderLink
	Path       string
	Parent     string // "" at the top of a disk
	Subfolders []folderLink
	Partial    bool // some subfolders are not listed
}

// A chooserResponse is a chooserView as the script puts it in place.
type chooserResponse struct {
	Path string `json:"path"`
	Name string `json:"name"` // safe to show
	HTML string `json:"html"`
}

// browseFolders lists the folders inside a folder, or inside the user's home if none is named. It shows no file.
func (s *Server) browseFolders(_ *exchange, in settingsRequest) (chooserResponse, error) {
	view := chooserView{Places: usualPlaces()}
	if strings.TrimSpace(in.Path) == "" && len(view.Places) > 0 {
		in.Path = view.Places[0].Path
	}
	path, err := settings.TypedPath(in.Path)
	if err == nil {
		err = settings.CheckFolder(s.home, path)
	}
	if err != nil {
		return chooserResponse{}, err
	}

	view.Path = path
	if parent := filepath.Dir(path); parent != path {
		view.Parent = parent
	}
	if view.Subfolders, view.Partial, err = subfolders(path); err != nil {
		return chooserResponse{}, errUnreadableFolder
	}
	html, err := fragment("folder-chooser", view)
	return chooserResponse{Path: path, Name: text.Escape(linkTo(path).Name), HTML: html}, err
}

// usualPlaces returns the user's home, those of its usual folders that exist, and the disks.
func usualPlaces() (places []folderLink) {
	home, err := os.UserHomeDir()
	if err != nil {
		return diskPlaces()
	}
	places = append(places, folderLink{Name: "Home", Path: home})
	for _, name := range []string{"Desktop", "Documents", "Downloads", "Pictures", "OneDrive", "Dropbox"} {
		places = append(places, folderLink{Name: name, Path: filepath.Join(home, name)})
	}
	iCloud := filepath.Join(home, "Library", "Mobile Documents", "com~apple~CloudDocs")
	places = append(places, folderLink{Name: "iCloud Drive", Path: iCloud})
	places = slices.DeleteFunc(places, func(place folderLink) bool { return !leadsToFolder(place.Path) })
	return append(places, diskPlaces()...)
}

func leadsToFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// subfolders lists the folders in a folder by name, without the hidden ones. partial is set if it left out others.
func subfolders(path string) (found []folderLink, partial bool, err error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, false, err
	}
	defer folder.Close()

	const batch = 1000
	for seen := 0; ; seen += batch {
		entries, err := folder.ReadDir(batch)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, false, err
		}
		if seen >= maxChooserEntries {
			partial = true
			break
		}
		for _, entry := range entries {
			link := linkTo(filepath.Join(path, entry.Name()))
			isLink := entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0 // a junction on Windows is irregular
			isFolder := entry.IsDir() || isLink && leadsToFolder(link.Path)
			switch {
			case !isFolder || strings.HasPrefix(link.Name, "."):
			case !utf8.ValidString(link.Name):
				partial = true
			default:
				found = append(found, link)
			}
		}
	}

	slices.SortFunc(found, func(a, b folderLink) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return found[:min(len(found), maxSubfolders)], partial || len(found) > maxSubfolders, nil
}
