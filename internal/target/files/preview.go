package files

import (
	"fmt"

	"remit/internal/plan"
	"remit/internal/text"
	"remit/internal/tree"
)

// Preview implements plan.Body.
func (s *Step) Preview() plan.Preview {
	preview := plan.Preview{
		Verb:        s.verb(),
		Group:       s.group(),
		Effect:      s.effect(),
		Path:        s.Path,
		To:          s.To,
		Workspace:   s.Workspace,
		ToWorkspace: s.ToWorkspace,
		ItemID:      s.Remote.Item,
		InTree:      true,
		Folder:      s.Contents.Folder || s.Expect.Kind == tree.Folder || s.MakesFolder(),
		Files:       s.Contents.Files,
		Denied:      s.Contents.Denied,
		Empty:       s.MakesFolder() || s.RemovesEmptyFolder(),
		Restores:    s.Restores() || s.Reverts(),
		Routine:     s.isRoutine(),
	}
	preview.Object = preview.DescribePaths() + s.sizeRemark()
	return preview
}

// Details implements plan.Body.
func (s *Step) Details() plan.Details {
	details := plan.Details{}
	if s.Made != nil {
		details = s.Made.details()
	}
	details.Paged = s.Op == MakePDF
	details.Diff = s.Diff
	if s.writesWholeFile() && s.Creates() && s.Blob.IsZero() {
		details.Diff = text.DiffProposed(nil, s.Content, "")
	}
	return details
}

func (s *Step) summary() string { return s.Preview().Summary() }

func (s *Step) verb() string {
	if s.effect() == plan.Overwrites {
		return "overwrite"
	}
	return stepKinds[s.Op].verb
}

// sizeRemark says in brackets how much the step writes, or how much its folder holds.
func (s *Step) sizeRemark() string {
	switch {
	case s.Erased:
		return " (its text was pruned)"
	case s.Made != nil && s.Made.Summary != "":
		return " (" + text.Escape(s.Made.Summary) + ")"
	case s.Origin != "":
		return fmt.Sprintf(" (%s, from %s)", text.Size(s.writtenBytes()), text.Escape(s.Origin))
	case s.writesWholeFile() && s.Executable:
		return fmt.Sprintf(" (%s, executable)", text.Size(s.writtenBytes()))
	case s.writesWholeFile():
		return fmt.Sprintf(" (%s)", text.Size(s.writtenBytes()))
	case s.Removes() && s.Asked != "" && !s.Contents.Folder:
		return " (once it has been copied)"
	case !s.Contents.Folder || s.RemovesEmptyFolder():
		return ""
	}
	remark := fmt.Sprintf(" (folder: %s, %s", text.Count(s.Contents.Files, "file"), text.Size(s.Contents.Bytes))
	if s.Contents.Denied > 0 {
		remark += ", and " + text.Count(s.Contents.Denied, "denied item")
	}
	if s.Contents.Extra >= 1<<10 {
		remark += "; " + text.Size(s.keptBytes()) + " in all"
	}
	return remark + ")"
}

func (s *Step) group() string {
	folder := tree.Parent(s.Destination())
	switch {
	case s.RemovesEmptyFolder():
		return "Empty folders"
	case s.Removes():
		return "Into Remit's trash"
	case s.MakesFolder():
		folder = s.Path
	case folder == tree.Root && s.Workspace != "":
		return "In the root of " + text.Escape(s.destinationWorkspace())
	case folder == tree.Root:
		return "In the workspace's root"
	}
	return "In " + plan.DescribePath(s.destinationWorkspace(), folder) + "/"
}

// isRoutine reports whether the step only takes a file to another folder under the same
// name, unpacks one, or removes an empty folder.
func (s *Step) isRoutine() bool {
	if s.Moves() || s.Copies() {
		return !s.Contents.Folder && tree.Name(s.Path) == tree.Name(s.To)
	}
	return s.RemovesEmptyFolder() || s.Op == Extract
}
