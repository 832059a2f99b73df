package tools

import (
	"context"
	"fmt"
	"strings"

	"remit/internal/fault"
	"remit/internal/workspace"
)

// AllWorkspaces is the workspace argument that means every one that the caller may read.
const AllWorkspaces = "*"

// OpenAll opens for reading every workspace that is served to the caller and is of a kind that the tool
// acts on. One that is mail, refuses the tool or is unavailable is left out, with a note. If that leaves
// none, OpenAll fails as Open does.
func (c *Call) OpenAll(ctx context.Context) (opened []*workspace.Workspace, leftOut Notes, err error) {
	var ids []string
	for _, declared := range c.Workspaces.Served {
		if !c.Workspaces.Fits(declared) {
			continue
		}
		if c.Workspaces.KindOf(declared).Messages {
			err = workspace.NotWalkable(declared.ID)
			leftOut.AddMailLeftOut(declared.ID)
			continue
		}
		var w *workspace.Workspace
		if w, err = c.Open(ctx, declared.ID, "", ForReading); err != nil {
			leftOut.AddLeftOut(declared.ID, err)
			continue
		}
		opened = append(opened, w)
		ids = append(ids, w.ID)
	}
	if len(opened) == 0 {
		if err == nil {
			_, err = c.Workspaces.Find("", false) // which says why none fits
		}
		return nil, nil, err
	}
	c.Entry.Workspace = AllWorkspaces
	c.Entry.Subject = strings.Join(ids, ", ")
	return opened, leftOut, nil
}

// AddLeftOut says that a call on all workspaces had to do without one, and why.
func (r *Notes) AddLeftOut(id string, why error) {
	r.Add(fmt.Sprintf("Left out workspace %q: %s", id, fault.From(why).Message))
}

// AddMailLeftOut says that a call on all workspaces did not look in one that is mail.
func (r *Notes) AddMailLeftOut(id string) {
	r.Add(fmt.Sprintf("Left out workspace %q: mail was not searched. Find messages with mail_search.", id))
}

// CheckOneWorkspace fails if a tool that acts on one workspace is asked for all of them.
func CheckOneWorkspace(set workspace.Set, id string) error {
	if id != AllWorkspaces {
		return nil
	}
	var ids []string
	for _, declared := range set.Served {
		if set.Fits(declared) {
			ids = append(ids, declared.ID)
		}
	}
	if len(ids) == 0 {
		_, err := set.Find("", false) // which says why none fits
		return err
	}
	return fault.New(fault.InvalidArgument,
		"%s works on one workspace at a time: only find_documents and find_duplicates take %q. "+
			"Pass workspace as one of: %s.", set.Tool.Name, AllWorkspaces, strings.Join(ids, ", "))
}
