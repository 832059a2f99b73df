package projectview

import (
	"remit/internal/read/survey"
	"remit/internal/text"
	"remit/internal/tools"
)

// A FileMap is an overview of a folder tree.
type FileMap struct {
	Summary      totals         `json:"summary"`
	Top          []folderTotals `json:"top"`
	Extensions   map[string]int `json:"extensions"`
	Languages    map[string]int `json:"languages"`
	LargestFiles []sizedFile    `json:"largest_files"`
}

type totals struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
}

type folderTotals struct {
	Dir string `json:"dir"`
	totals
}

type sizedFile struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
}

// OverviewWarnings returns the warnings about what an overview does not count.
func OverviewWarnings(found survey.Overview) tools.Notes {
	warnings := WalkWarnings(found.TimedOut, found.Skipped)
	warnings.AddNotSearched(found.Online)
	warnings.AddIf(found.Untallied > 0,
		"There are too many extensions to count, so they leave out "+text.Count(found.Untallied, "file")+".")
	return warnings
}

// FileMapOf returns the FileMap of an overview, with up to n items in each list.
func FileMapOf(found survey.Overview, n int) FileMap {
	return FileMap{
		Summary: totals{Files: found.Total.Files, Bytes: found.Total.Bytes},
		Top: tools.Map(tools.First(found.Folders, n), func(folder survey.Folder) folderTotals {
			return folderTotals{Dir: folder.Path, totals: totals{Files: folder.Files, Bytes: folder.Bytes}}
		}),
		Extensions: countsOf(tools.First(found.Extensions, n)),
		Languages:  countsOf(tools.First(found.Languages, n)),
		LargestFiles: tools.Map(tools.First(found.Largest, n), func(file survey.File) sizedFile {
			return sizedFile{Path: file.Path, Bytes: file.Size}
		}),
	}
}

func countsOf(tallies []survey.Tally) map[string]int {
	counts := make(map[string]int, len(tallies))
	for _, tally := range tallies {
		counts[tally.Name] += tally.Files
	}
	return counts
}
