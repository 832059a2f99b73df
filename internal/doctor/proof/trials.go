package proof

import (
	"strings"

	"remit/internal/document"
	"remit/internal/target/files"
	"remit/internal/tree"
)

// A trial is one plan, which must turn before into after, and whose undo must turn it back.
type trial struct {
	name   string
	needs  feature // without which it is not tried
	before contents
	setup  []files.Operation // that make more of what it starts from
	ops    []files.Operation
	after  contents
	// oddName is set if the plan makes a name that some disks cannot hold. Refusing it beforehand is then no failure.
	oddName bool
}

type ops = []files.Operation

func allTrials() []trial {
	return append(append(operationTrials(), featureTrials()...), nameTrials()...)
}

// operationTrials has a trial for each operation. With their undos they use every kind of step.
func operationTrials() []trial {
	one, two := file("one"), file("two")
	cell := func(number string) [][]files.Value { return [][]files.Value{{{Type: document.Number, Text: number}}} }
	zipped, picture := file(zipOf("in/a.txt", "one")), file(samplePicture())
	return []trial{
		{
			name:  "create_folder",
			ops:   ops{{Op: files.CreateFolder, Path: "new/inner"}},
			after: contents{"new/inner": emptyFolder()},
		},
		{
			name:   "move",
			before: contents{"a.txt": one, "folder/b.txt": two},
			ops: ops{
				{Op: files.Move, Path: "a.txt", To: "to/a.txt"},
				{Op: files.Move, Path: "folder", To: "to/folder"},
			},
			after: contents{"to/a.txt": one, "to/folder/b.txt": two},
		},
		{
			name:   "rename",
			before: contents{"a.txt": one, "empty.txt": file("")},
			ops: ops{
				{Op: files.Rename, Path: "a.txt", NewName: new("b.txt")},
				{Op: files.Rename, Path: "empty.txt", NewName: new("a.txt")},
			},
			after: contents{"b.txt": one, "a.txt": file("")},
		},
		{
			name:   "move_matching",
			before: contents{"a.txt": one, "b.md": two},
			ops:    ops{{Op: files.MoveMatching, Path: ".", Glob: "*.txt", To: "{year}"}},
			after:  contents{"2020/a.txt": one, "b.md": two},
		},
		{
			name:   "copy",
			before: contents{"a.txt": one, "folder/b.txt": two},
			ops:    ops{{Op: files.Copy, Path: "a.txt", To: "c.txt"}, {Op: files.Copy, Path: "folder", To: "copy"}},
			after:  contents{"a.txt": one, "c.txt": one, "folder/b.txt": two, "copy/b.txt": two},
		},
		{
			name:   "write",
			before: contents{"a.txt": one},
			ops: ops{
				{Op: files.Write, Path: "a.txt", Content: new("two"), Overwrite: true},
				{Op: files.Write, Path: "b.txt", Content: new("one")},
			},
			after: contents{"a.txt": two, "b.txt": one},
		},
		{
			name:   "edit",
			before: contents{"a.txt": file("one\r\nand more\r\n")},
			ops:    ops{editOf("a.txt")},
			after:  contents{"a.txt": file("two\r\nand more\r\n")},
		},
		{
			name:   "trash",
			before: contents{"a.txt": one, "folder/inner/b.txt": two, "stays.txt": one},
			ops:    ops{{Op: files.Trash, Path: "a.txt"}, {Op: files.Trash, Path: "folder"}},
			after:  contents{"stays.txt": one},
		},
		{
			name:  "set_cells",
			setup: ops{{Op: files.Write, Path: "a.xlsx", Values: cell("41")}},
			ops:   ops{{Op: files.SetCells, Path: "a.xlsx", Range: "A1", Values: cell("42")}},
			after: contents{"a.xlsx": zipHolding("xl/worksheets/sheet1.xml", "<v>42</v>")},
		},
		{
			name:   "extract",
			before: contents{"a.zip": zipped},
			ops:    ops{{Op: files.Extract, Path: "a.zip", To: "out"}},
			after:  contents{"a.zip": zipped, "out/in/a.txt": one},
		},
		{
			name:   "archive",
			before: contents{"a.txt": one},
			ops:    ops{{Op: files.Archive, Paths: []string{"a.txt"}, To: "a.zip"}},
			after:  contents{"a.txt": one, "a.zip": zipHolding("a.txt", "one")},
		},
		{
			name:   "make_pdf",
			before: contents{"a.png": picture},
			ops:    ops{{Op: files.MakePDF, Paths: []string{"a.png"}, To: "a.pdf"}},
			after:  contents{"a.png": picture, "a.pdf": {kind: tree.File, accepts: isPDFOfPicture}},
		},
		{
			name:   "move and copy to another workspace",
			before: contents{"a.txt": one, "b.txt": two},
			ops: ops{
				{Op: files.Move, Path: "a.txt", To: "a.txt", ToWorkspace: second},
				{Op: files.Copy, Path: "b.txt", To: "b.txt", ToWorkspace: second},
			},
			after: contents{"b.txt": two, inSecond + "a.txt": one, inSecond + "b.txt": two},
		},
	}
}

// editOf returns the operation that replaces "one" by "two" in a file.
func editOf(path string) files.Operation {
	return files.Operation{Op: files.Edit, Path: path, OldText: "one", NewText: new("two")}
}

// featureTrials shows that what a disk supports also survives Remit's steps.
func featureTrials() []trial {
	one := file("one")
	private := func(it item) item { it.mode = 0o640; return it }
	downloaded := func(it item) item { it.downloaded = true; return it }
	// keeps returns the trial in which something that a file has outlasts an edit, a copy and a trash.
	keeps := func(needs feature, with func(item) item) trial {
		return trial{
			name:   "keeping " + string(needs),
			needs:  needs,
			before: contents{"a.txt": with(one), "b.txt": with(one)},
			ops: ops{
				editOf("a.txt"),
				{Op: files.Copy, Path: "b.txt", To: "c.txt"},
				{Op: files.Trash, Path: "b.txt"},
			},
			after: contents{"a.txt": with(file("two")), "c.txt": with(one)},
		}
	}
	zipped := downloaded(file(zipOf("a.txt", "one")))
	return []trial{
		keeps(modes, private),
		keeps(attributes, downloaded),
		{
			name:   "extract from a download",
			needs:  attributes,
			before: contents{"a.zip": zipped},
			ops:    ops{{Op: files.Extract, Path: "a.zip", To: "."}},
			after:  contents{"a.zip": zipped, "a.txt": downloaded(one)},
		},
		{
			name:   "move and trash of a link",
			needs:  links,
			before: contents{"a.txt": one, "b": link("a.txt"), "c": link("a.txt")},
			ops:    ops{{Op: files.Move, Path: "b", To: "d"}, {Op: files.Trash, Path: "c"}},
			after:  contents{"a.txt": one, "d": link("a.txt")},
		},
		{
			name:   "edit of a hard link",
			needs:  hardLinks,
			before: contents{"a.txt": one, "b.txt": {kind: tree.File, hardLinkTo: "a.txt"}},
			ops:    ops{editOf("b.txt")},
			after:  contents{"a.txt": one, "b.txt": file("two")},
		},
		{
			name:   "rename of case alone",
			needs:  caseRenames,
			before: contents{"a.txt": one},
			ops:    ops{{Op: files.Rename, Path: "a.txt", NewName: new("A.txt")}},
			after:  contents{"A.txt": one},
		},
	}
}

// nameTrials each write a file whose name some disk or system has trouble with.
func nameTrials() []trial {
	writes := func(name, path string) trial {
		return trial{
			name:    name,
			oddName: true,
			ops:     ops{{Op: files.Write, Path: path, Content: new("one")}},
			after:   contents{path: file("one")},
		}
	}
	return []trial{
		writes("a name with accents and emoji", "caf\u00e9 \U0001F4C1.txt"),
		writes("a name of 255 letters", strings.Repeat("n", 255)),
		writes("a name of 90 Chinese characters", strings.Repeat("文", 90)),
		writes("a path of over 300 characters", strings.Repeat(strings.Repeat("p", 100)+"/", 3)+"a.txt"),
		writes("the name of a Windows device", "CON"),
		writes("a name with a colon", "a:b"),
		writes("a name that ends with a dot", "a."),
	}
}
