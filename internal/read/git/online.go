package git

import (
	"context"

	"remit/internal/fault"
	"remit/internal/tree"
)

// checkIsHere fails if Git, reading beneath a path of the workspace, could make a sync service download files.
// Git cannot be told to pass over them. part is what the message calls that path.
func (r *Repository) checkIsHere(ctx context.Context, path, part string) error {
	online, err := r.w.HoldsOnlineOnly(ctx, path)
	if !online {
		return err
	}
	return fault.New(fault.OnlineOnly,
		"Some of this repository's %s is online only, and Git would download it. "+
			"Have the person select its folder and choose %s.", part, tree.HowToDownload)
}

// checkWorkTreeIsHere must pass before a command that may read the files in the work tree.
func (r *Repository) checkWorkTreeIsHere(ctx context.Context) error {
	return r.checkIsHere(ctx, r.Top, "work tree")
}
