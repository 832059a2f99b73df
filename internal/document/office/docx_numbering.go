package office

import (
	"cmp"
	"fmt"
	"strings"

	"remit/internal/document/markdown"
	"remit/internal/document/ooxml"
	"remit/internal/document/word"
)

// docxNumbering holds a document's lists.
type docxNumbering struct {
	definitions map[string]*docxDefinition // by abstractNumId
	lists       map[string]*docxList       // by numId
}

// A docxDefinition is an abstractNum element: the format of each level of a list. It keeps one count for all
// the lists that use it.
type docxDefinition struct {
	levels [word.ListLevels]*docxLevel
	link   string // a style, whose list has the real definition
	counts word.Counts
}

// A docxList is a num element: a list that uses a definition, and may override some of its levels.
type docxList struct {
	definition string
	levels     [word.ListLevels]*docxLevel // in place of the definition's
	restarts   map[int]int                 // see word.List
}

// A docxLevel is a lvl element.
type docxLevel struct {
	word.Level
	style string // the paragraph style that is at this level
}

func readDocxNumbering(c *container, part string) *docxNumbering {
	n := &docxNumbering{definitions: map[string]*docxDefinition{}, lists: map[string]*docxList{}}
	c.walkOptional(part, "list numbering", func(root element) {
		for e := range root.children() {
			switch e.name {
			case "abstractNum":
				n.definitions[e.keyAttr("abstractNumId")] = readDocxDefinition(e)
			case "num":
				n.lists[e.keyAttr("numId")] = readDocxList(e)
			}
		}
	})
	return n
}

func readDocxDefinition(e element) *docxDefinition {
	d := &docxDefinition{}
	for inner := range e.children() {
		switch inner.name {
		case "numStyleLink":
			d.link = inner.keyAttr("val")
		case "lvl":
			d.levels[clampLevel(inner.intAttr("ilvl", 0))] = readDocxLevel(inner)
		}
	}
	return d
}

func readDocxList(e element) *docxList {
	list := &docxList{restarts: map[int]int{}}
	level := 0
	for inner := range e.find("abstractNumId", "lvlOverride", "startOverride", "lvl") {
		switch inner.name {
		case "abstractNumId":
			list.definition = inner.keyAttr("val")
		case "lvlOverride":
			level = clampLevel(inner.intAttr("ilvl", 0))
		case "startOverride":
			list.restarts[level] = inner.intAttr("val", 1)
		case "lvl":
			list.levels[level] = readDocxLevel(inner)
		}
	}
	return list
}

// levelMarks turns the marks in a pattern such as "%1(%2)" into those of word.Level.
var levelMarks = strings.NewReplacer(
	"%1", "\x00", "%2", "\x01", "%3", "\x02", "%4", "\x03", "%5", "\x04",
	"%6", "\x05", "%7", "\x06", "%8", "\x07", "%9", "\x08")

// readDocxLevel reads a lvl element. One that has no start counts from 0.
func readDocxLevel(e element) *docxLevel {
	level := &docxLevel{Level: word.Level{RestartLimit: word.ListLevels}}
	for inner := range e.find("numFmt", "lvlText", "pStyle", "start", "isLgl", "lvlRestart", "rFonts") {
		value := inner.keyAttr("val")
		switch inner.name {
		case "numFmt":
			level.Format = markdown.NumeralFormat(value)
		case "lvlText":
			level.Pattern = levelMarks.Replace(markdown.OneLine(fmt.Sprintf("%.100s", value)))
		case "rFonts":
			level.Font = cmp.Or(inner.keyAttr("ascii"), inner.keyAttr("hAnsi"))
		case "pStyle":
			level.style = value
		case "start":
			level.Start = inner.intAttr("val", 1)
		case "isLgl":
			level.Legal = ooxml.IsOn(value)
		case "lvlRestart":
			level.RestartLimit = inner.intAttr("val", word.ListLevels)
		}
	}
	return level
}

func clampLevel(level int) int { return min(max(level, 0), word.ListLevels-1) }

// next counts a paragraph, and returns its label and level if it is in a list.
func (n *docxNumbering) next(f docxFormat, styles docxStyles) (label string, level int) {
	list := n.lists[f.list]
	if list == nil || n.definitions[list.definition] == nil {
		return "", 0
	}
	d := n.definitions[list.definition]
	if linked := n.lists[styles[d.link].list]; linked != nil {
		d = cmp.Or(n.definitions[linked.definition], d)
	}
	numbered := word.List{Counts: &d.counts, Restarts: list.restarts}
	level = clampLevel(f.level - 1)
	for i := range numbered.Levels {
		defined := cmp.Or(list.levels[i], d.levels[i])
		if defined == nil {
			continue
		}
		numbered.Levels[i] = &defined.Level
		if f.level == 0 && f.style != "" && defined.style == f.style {
			level = i
		}
	}
	return numbered.Next(level), level
}
