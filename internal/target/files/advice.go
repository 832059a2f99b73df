package files

import (
	"fmt"
	"slices"
	"strings"

	"remit/internal/plan"
)

// nothingAt rejects a step whose item is missing, with advice that fits what its caller seems to have meant.
func nothingAt(step Step) error {
	advice := "List the folder and propose again."
	switch {
	case step.Undoes != 0:
		advice = "It has been moved or removed since. If a later plan did that, undo that one first."
	case strings.Contains(step.Path, "!/"):
		advice = "To use what is inside an archive or a mail, extract it first, with that file as path and the name " +
			"inside it as member."
	case strings.Contains(step.Path, "*"):
		advice = "A path has no wildcards. Give a glob to move_matching, trash or edit."
	}
	return reject(plan.UnknownFile, "Nothing is at %q by this step. %s", step.Path, advice)
}

// insteadOfField says what to do about a field that an operation does not take.
func insteadOfField(name string) string {
	if name == "paths" {
		return "Give one operation for each path."
	}
	return "Leave it out."
}

// literalPlaceholderNotes returns a remark on the first operation whose destination has a placeholder that will
// not be filled in, and so becomes part of a name.
func literalPlaceholderNotes(ops []Operation) []string {
	for index, op := range ops {
		destination := op.To
		if op.Op == Write || op.Op == CreateFolder {
			destination = op.Path
		}
		i := slices.IndexFunc(placeholders, func(name string) bool { return strings.Contains(destination, name) })
		if i >= 0 && op.Op != MoveMatching {
			return []string{fmt.Sprintf("%s takes %s as part of a name, braces and all. "+
				"Only move_matching fills it in. If that was not meant, write out the name and propose again.",
				nameOperation(index), placeholders[i])}
		}
	}
	return nil
}
