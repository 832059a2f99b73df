package web

import (
	"path/filepath"
	"strings"

	"remit/internal/fault"
	"remit/internal/settings"
	"remit/internal/text"
	"remit/internal/web/chooser"
)

var errUnreadableFolder = fault.New(fault.AccessDenied,
	"Remit is not permitted to open that folder. Check its permissions, and your computer’s privacy settings.")

// A chooserView is one folder in the chooser.
type chooserView struct {
	Places     []chooser.Folder
	Path       string
	Parent     string // "" at the top of a disk
	Subfolders []chooser.Folder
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
	view := chooserView{Places: chooser.UsualPlaces()}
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
	if view.Subfolders, view.Partial, err = chooser.Subfolders(path); err != nil {
		return chooserResponse{}, errUnreadableFolder
	}
	html, err := fragment("folder-chooser", view)
	return chooserResponse{Path: path, Name: text.Escape(chooser.At(path).Name), HTML: html}, err
}
