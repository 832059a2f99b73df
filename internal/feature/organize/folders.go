package organize

import (
	"context"
	"path"
	"slices"
	"strings"

	"remit/internal/target/files"
	"remit/internal/text/glob"
	"remit/internal/tree"
)

// maxDestinations is the most existing folders that an engine is told of.
const maxDestinations = 2000

// destinationFolders returns the folders that can take files, two levels deep and the
// first level first, relative to top. It stops at one more than maxDestinations.
func destinationFolders(ctx context.Context, rules files.Tree, top string) ([]string, error) {
	rules.ReadAhead(func(folder string) bool {
		relative, inside := tree.Within(top, folder)
		return inside && strings.Count(relative, "/") < 2
	})
	var found []string
	for queue := []string{top}; len(queue) > 0; queue = queue[1:] {
		entries, _ := rules.Entries(ctx, queue[0]) // one that cannot be read has no destinations
		slices.SortFunc(entries, tree.ByName)
		for _, entry := range entries {
			if err := ctx.Err(); err != nil || len(found) > maxDestinations {
				return found, err
			}
			folder := tree.Join(queue[0], entry.Name)
			if entry.Kind != tree.Folder || !canTakeFiles(ctx, rules, folder) {
				continue
			}
			relative, _ := tree.Within(top, folder)
			found = append(found, relative)
			if queue[0] == top {
				queue = append(queue, folder)
			}
		}
	}
	return found, nil
}

// canTakeFiles reports whether the rules let files be moved into a folder, and a person would expect
// them there.
func canTakeFiles(ctx context.Context, rules files.Tree, folder string) bool {
	return !isHidden(tree.Name(folder)) &&
		rules.Admit(ctx, folder, true) == nil &&
		rules.Permit(folder) == nil &&
		!rules.Excluded(folder, true) &&
		!isSelfContained(ctx, rules, folder)
}

// isSelfContained reports whether a folder is a project, an application or the
// like, whose contents a program laid out.
func isSelfContained(ctx context.Context, rules files.Tree, folder string) bool {
	name := glob.Fold(tree.Name(folder))
	entries, err := rules.Entries(ctx, folder)
	_, ext := tree.CutExtension(name)
	isBundle := tree.IsPackage(name) || bundles[ext]
	if err != nil || isBundle || isPageAssets(name) || slices.ContainsFunc(entries, isRepositoryData) {
		return true
	}
	// A stray Makefile that was filed under Code does not make that a project.
	return len(categoriesNamed(name)) == 0 && slices.ContainsFunc(entries, func(entry tree.Entry) bool {
		name := glob.Fold(entry.Name)
		return projectMarks[name] || projectMarks["*"+path.Ext(name)]
	})
}

func isRepositoryData(entry tree.Entry) bool { return repositoryData[entry.Name] }

// isPageAssets reports whether a folder is named like those that a browser saves beside a web page,
// such as "a_files".
func isPageAssets(folded string) bool {
	i := strings.LastIndexAny(folded, "_-")
	return i > 0 && pageAssets[folded[i:]]
}
