package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"remit/internal/tree"
)

// This file warns of the effects of a step that its summary does not show.

// warn adds a warning to the step, unless it has that one.
func (s *Step) warn(warning string) {
	switch {
	case s.Warning == "":
		s.Warning = warning
	case !strings.Contains(s.Warning, warning):
		s.Warning += "; " + warning
	}
}

// checkSideEffects warns of what a step would break. If that is a file's use or its owner, the step
// also waits for a person. item is nil for a step that makes a new one.
func (c *checker) checkSideEffects(ctx context.Context, step *Step, item *node) error {
	if step.Undoes != 0 {
		return nil
	}
	if step.Replaces() && !item.planned && item.info.Links > 1 {
		step.warn("the file has other names (hard links), and those will keep the old content")
	}
	c.warnIfSynced(step, item)
	if err := c.checkOwnerStays(ctx, step, item); err != nil {
		return err
	}

	takenFrom := ""
	if step.Moves() || step.Removes() {
		takenFrom = enclosingPackage(step.Path)
	}
	if pack := cmp.Or(takenFrom, enclosingPackage(step.Destination())); pack != "" {
		step.warn(fmt.Sprintf(
			"this changes the inside of %q, which its program treats as one item and may then not open", pack))
	}
	if takenFrom != "" {
		step.requireReview("it takes a package apart")
	}

	warning, err := c.extensionWarning(ctx, *step, item)
	if warning != "" {
		step.warn(warning)
		step.requireReview("it leaves a file whose name does not match its content")
	}
	return err
}

// checkOwnerStays warns if replacing a file's content would change its owner or group. The new
// content is a new file, which this user may be unable to give to them.
func (c *checker) checkOwnerStays(ctx context.Context, step *Step, item *node) error {
	if c.sim.disk == nil || !step.Replaces() || item.planned {
		return nil
	}
	mount, err := c.sim.mountFor(ctx, step.Path)
	if owner, group := c.sim.disk.OwnedByOthers(item.srcPath); (owner || group) && !mount.NoModes {
		step.warn("the file belongs to another user or group, and will become yours even if this is undone")
		step.requireReview("it changes who owns a file")
	}
	return err
}

// enclosingPackage returns the outermost package that holds path, or "". A package is a folder that
// programs treat as one item.
func enclosingPackage(path string) (pack string) {
	for folder := tree.Parent(path); folder != tree.Root; folder = tree.Parent(folder) {
		if tree.IsPackage(tree.Name(folder)) {
			pack = folder
		}
	}
	return pack
}

// extensionWarning says how a step leaves a file under an extension that does not match its
// content, or returns "". Giving a file the extension that it should have had is fine.
func (c *checker) extensionWarning(ctx context.Context, step Step, item *node) (string, error) {
	if step.writesWholeFile() {
		if step.writesBlob() {
			return "", nil
		}
		if claimed := formatOf(step.Path); claimed != nil && !claimed.fits(step.Content) {
			advice := map[string]string{".xlsx": " (values, in place of content, makes one)"}[extensionOf(step.Path)]
			return fmt.Sprintf("the text that is written is not a real %s file%s, so programs will not open it",
				extensionOf(step.Path), advice), nil
		}
		return "", nil
	}
	if step.To == "" || item.info.Kind != tree.File || extensionOf(step.Path) == extensionOf(step.To) {
		return "", nil
	}

	was, claimed := formatOf(step.Path), formatOf(step.To)
	if was == claimed {
		return "", nil
	}
	if claimed == nil && step.Copies() && strings.HasPrefix(tree.Name(step.To), tree.Name(step.Path)) {
		return "", nil // a backup, such as report.pdf.bak
	}
	if claimed == nil {
		return fmt.Sprintf("the new name drops the extension %s, so programs will not know how to open the file",
			extensionOf(step.Path)), nil
	}
	start, err := c.readHeader(ctx, step.Path)
	if err != nil || claimed.fits(start) && !was.fits(start) {
		return "", err
	}
	return fmt.Sprintf("a new name does not convert the file to %s, so programs may not open it",
		extensionOf(step.To)), nil
}

// readHeader returns the first bytes of a file. It returns none for a remote or online-only file,
// which would have to be downloaded.
func (c *checker) readHeader(ctx context.Context, path string) ([]byte, error) {
	if c.sim.disk == nil {
		return nil, nil
	}
	file, err := c.sim.Open(ctx, path)
	if errors.Is(err, tree.ErrOnlineOnly) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, signatureBytes))
}
