package tools

import (
	"context"
	"strings"

	"remit/internal/fault"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// PathOfID returns the path that names an item by its id or URL. For "" it returns the root.
func PathOfID(id string) string {
	if id == "" {
		return tree.Root
	}
	return tree.IDPrefix + strings.TrimPrefix(id, tree.IDPrefix)
}

// ItemName returns an item's own name, which in a remote tree may differ from the last element
// of its path.
func ItemName(path string, info tree.Info) string {
	if info.Remote != nil {
		return info.Remote.Name
	}
	return tree.Name(path)
}

// ItemID returns the id by which a caller may name an item, or "" in a workspace that takes only paths.
func ItemID(w *workspace.Workspace, info tree.Info) string {
	if !w.Features().ItemIDs {
		return ""
	}
	return info.RemoteID()
}

// FolderArgs are the arguments of a tool that takes a folder by path or, where items have ids, by id.
type FolderArgs struct {
	WorkspaceArg
	Path     string `json:"path"`
	FolderID string `json:"folder_id"`
}

// OpenFolder opens the workspace that in names, and returns the folder's path in it.
func (c *Call) OpenFolder(
	ctx context.Context, in FolderArgs, access Access,
) (w *workspace.Workspace, path string, err error) {
	if in.FolderID == "" {
		w, err = c.Open(ctx, in.Workspace, in.Path, access)
		return w, in.Path, err
	}
	if in.Path != "" {
		return nil, "", fault.New(fault.InvalidArgument, "Give path or folder_id, not both.")
	}
	w, err = c.OpenByID(ctx, in.Workspace, PathOfID(in.FolderID), access)
	return w, PathOfID(in.FolderID), err
}

// OpenByID is Open for a caller who named an item by its id, so that the workspace must have item ids.
// If no workspace is named, those that have them are preferred.
func (c *Call) OpenByID(ctx context.Context, id, subject string, access Access) (*workspace.Workspace, error) {
	set := c.Workspaces
	if id == "" {
		set = set.PreferItemIDs()
	}
	w, err := c.OpenAmong(ctx, set, id, subject, access)
	if err == nil && !w.Features().ItemIDs {
		err = fault.New(fault.InvalidArgument,
			"%q is a %s workspace, whose items have no ids. Give a path.", w.ID, w.Declared().Kind)
	}
	return w, err
}

// VisibilityNote returns the note for an empty answer from a service that may be hiding items from
// Remit. For any other workspace it returns "".
func (c *Call) VisibilityNote(w *workspace.Workspace) string {
	kind := c.Workspaces.KindOf(w.Declared())
	if kind.VisibilityNote == nil {
		return ""
	}
	return ForTeam(kind.VisibilityNote(c.Workspaces.Policy, w.Declared(), c.Command), c.Page)
}
