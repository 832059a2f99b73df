package web

import (
	"context"
	"strconv"

	"remit/internal/document"
	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/store"
	filestarget "remit/internal/target/files"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// planWorkspaces opens the workspaces of one plan as they are asked for, each once.
type planWorkspaces struct {
	session  engine.Session
	proposal store.Proposal
	opened   map[string]*workspace.Workspace
}

// requestedWorkspaces returns the workspaces of the plan in the URL. The caller closes them. It fails for a plan
// that is not on this machine, whose files would have to be downloaded.
func (s *Server) requestedWorkspaces(ex *exchange) (planWorkspaces, error) {
	session, err := s.trustedEngine(ex)
	if err != nil {
		return planWorkspaces{}, err
	}
	p, err := session.Get(ex.Context(), ex.PathValue("id"))
	if err == nil && !p.Local {
		err = fault.New(fault.NotFound, "Only files on this computer are looked into.")
	}
	return planWorkspaces{session: session, proposal: p, opened: map[string]*workspace.Workspace{}}, err
}

// open returns the workspace that the plan's steps call name.
func (all planWorkspaces) open(ctx context.Context, name string) (*workspace.Workspace, error) {
	if all.opened[name] == nil {
		w, err := all.session.OpenWorkspace(ctx, all.proposal, name)
		if err != nil {
			return nil, err
		}
		all.opened[name] = w
	}
	return all.opened[name], nil
}

func (all planWorkspaces) close() {
	for _, w := range all.opened {
		w.Close()
	}
}

// stepPicture draws the file that a step moves, trashes or replaces. If the URL names a page, it draws that page
// of the PDF that the step makes. The URL never names a file: only the stored step does.
func (s *Server) stepPicture(ex *exchange) (document.Image, error) {
	all, err := s.requestedWorkspaces(ex)
	if err != nil {
		return document.Image{}, err
	}
	defer all.close()
	number, _ := strconv.Atoi(ex.PathValue("number")) // no step is numbered 0
	step, err := all.session.StepNumbered(all.proposal, number)
	if err != nil {
		return document.Image{}, err
	}

	ctx := ex.Context()
	open := func(name string) (*workspace.Workspace, error) { return all.open(ctx, name) }
	var file tree.Reader
	page := 1
	if ex.PathValue("page") == "" {
		file, err = filestarget.OpenSubject(ctx, step, open)
	} else if page, _ = strconv.Atoi(ex.PathValue("page")); page < 1 {
		err = fault.New(fault.NotFound, "Pages are numbered from 1.")
	} else {
		file, err = filestarget.OpenMadePDF(ctx, step, open, all.session.Blobs)
	}
	if err != nil {
		return document.Image{}, err
	}
	return s.drawThumbnail(ctx, file, step.Body.Preview().Path, page-1, all.session.Workspaces.Policy.Limits)
}
