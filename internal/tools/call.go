package tools

import (
	"context"
	"strings"

	"remit/internal/document"
	"remit/internal/engine"
	"remit/internal/policy"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// A Call is what every handler is given. A tool that needs more, such as the document reader,
// gets it from its toolset's constructor.
type Call struct {
	// LimitedSession is the engine as this call may use it. It holds the workspaces that the call
	// may reach, and the call's audit entry.
	engine.LimitedSession

	// Progress tells a client that asked for progress how many things are done.
	Progress func(done int, what string)
	// LiftDeadline lets the call go on for as long as its client waits, and returns the context for that.
	LiftDeadline func() context.Context
	// Command returns a remit command line that a person can paste.
	Command func(args ...string) string
	// Page is the person's review page.
	Page ReviewPage
	// Reviewing is the plan whose page the client has just opened for the person, if any.
	Reviewing PlanRef

	opened []*workspace.Workspace
	images []document.Image
}

// Finish closes the workspaces that the handler opened, and puts the ids of the remote items that it
// reached in the audit entry. The gate calls it when the handler returns.
func (c *Call) Finish() {
	for _, w := range c.opened {
		if touched := w.Touched(); len(touched) > 0 {
			c.Entry.Subject = strings.Join(touched, ", ")
		}
		w.Close()
	}
}

// WorkspaceArg is the argument of every tool that acts on a workspace of files. Embed it in the tool's
// arguments.
type WorkspaceArg struct {
	Workspace string `json:"workspace"`
}

// Access says what a workspace is opened for.
type Access bool

// A workspace that is opened ForWriting must be one whose policy lets plans change it.
const (
	ForReading Access = false
	ForWriting Access = true
)

// Open opens the workspace called id until the call ends. With no id it opens the only one that
// fits the tool. The workspace and subject, which is usually a path, go into the audit entry.
func (c *Call) Open(ctx context.Context, id, subject string, access Access) (*workspace.Workspace, error) {
	return c.OpenAmong(ctx, c.Workspaces, id, subject, access)
}

// OpenAmong is Open for a handler that has narrowed or adjusted a copy of c.Workspaces.
func (c *Call) OpenAmong(
	ctx context.Context, set workspace.Set, id, subject string, access Access,
) (*workspace.Workspace, error) {
	c.Entry.Workspace = id
	c.Entry.Subject = set.LoggedPath(id, subject)
	if err := CheckOneWorkspace(set, id); err != nil {
		return nil, err
	}
	w, err := set.Open(ctx, id, access == ForWriting)
	if err != nil {
		return nil, err
	}
	c.Entry.Subject = set.LoggedPath(w.ID, subject) // it is now known which workspace was meant
	if c.Entry.Subject == "" && access == ForReading && !w.Features().Remote {
		c.Entry.Subject = tree.Root
	}
	c.Entry.Workspace = w.ID
	c.opened = append(c.opened, w)
	return w, nil
}

// AttachImage adds an image to the call's result.
func (c *Call) AttachImage(image document.Image) { c.images = append(c.images, image) }

// Limits returns the policy's limits.
func (c *Call) Limits() policy.Limits { return c.Workspaces.Policy.Limits }
