package plan_test

import (
	"fmt"
	"testing"

	"remit/internal/plan"
)

func TestHeadlineSaysWhatStepsDo(t *testing.T) {
	of := func(p plan.Preview) plan.Step {
		p.InTree = true
		return plan.Step{Body: body(p)}
	}
	folder := func(path string) plan.Step {
		return of(plan.Preview{Effect: plan.Adds, Path: path, Folder: true, Empty: true})
	}
	tidy := []plan.Step{folder("out"), folder("out/0")}
	for i := range 3000 {
		tidy = append(tidy, step(plan.Moves, fmt.Sprint(i), fmt.Sprintf("out/%d/%d", i%14, i)))
	}
	for i := range 20 {
		tidy = append(tidy, step(plan.Removes, fmt.Sprint("copy", i), ""))
	}
	back := step(plan.Moves, "out/a", "a")
	back.Undoes = 1

	for want, steps := range map[string][]plan.Step{
		"Moves 3,000 files into 14 folders, and puts 20 in the trash.": tidy,

		"Changes nothing.":                  nil,
		"Moves 2 files into one folder.":    moves(2),
		"Moves 1 file into another folder.": moves(1),
		"Changes 1 spreadsheet.":            {{Body: body{Path: "id"}}},
		"Makes 1 new file, and makes 1 new folder.": {
			folder("a"), folder("b"), step(plan.Adds, "a/x", ""),
		},
		"Renames 1 file, edits 1 file, and overwrites 1 file.": {
			step(plan.Alters, "a", ""), step(plan.Alters, "a", ""), step(plan.Overwrites, "b", ""),
			step(plan.Moves, "c", "d"),
		},
		"Puts 1 file and 1 folder (holding more than 4,000 files) in the trash.": {
			step(plan.Removes, "a", ""),
			of(plan.Preview{Effect: plan.Removes, Path: "b", Folder: true, Files: 4000, Denied: 1}),
		},
		"Moves 1 file back, brings 1 file back from the trash, and removes 1 empty folder.": {
			back,
			of(plan.Preview{Effect: plan.Adds, Path: "b", Restores: true}),
			of(plan.Preview{Effect: plan.Removes, Path: "out", Folder: true, Empty: true}),
		},
	} {
		equal(t, plan.Headline(steps), want)
	}
	equal(t, plan.Recap(tidy), "moved 3,000 files into 14 folders, and put 20 in the trash.")
}

func TestLostFollowsItemsThroughMoves(t *testing.T) {
	lost := plan.Lost([]plan.Step{
		step(plan.Moves, "a", "bin/a"), step(plan.Moves, "b", "kept/b"), step(plan.Copies, "c", "bin/c"),
		step(plan.Removes, "bin", ""), step(plan.Alters, "d", ""),
	})
	for path, want := range map[string]bool{"a": true, "b": false, "c": false, "d": true, "bin/old": true} {
		equal(t, fmt.Sprint(path, lost.Covers(path)), fmt.Sprint(path, want))
	}
}
