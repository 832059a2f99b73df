package doc

import (
	"cmp"

	"remit/internal/document/markdown"
	"remit/internal/document/ole"
	"remit/internal/document/word"
)

const (
	oldList   = 0x7FF // the list of a paragraph that is numbered as in Word 6
	levelCost = 128   // what the memory for a level takes from the budget
)

// A listDefinition is the format of each level of a list. It keeps one count for all the lists that use it.
type listDefinition struct {
	levels [word.ListLevels]*word.Level
	counts word.Counts
}

func (r *reader) readLists() {
	const overrideBytes, overriddenLevelsAt = 16, 12
	definitions := r.readListDefinitions()
	overrides := r.part(listOverridesPart)
	count := min(max(overrides.I32(0), 0), len(overrides)/overrideBytes, oldList-1)
	rest := overrides.From(4 + count*overrideBytes)
	for i := range count {
		override := overrides.Range(4+i*overrideBytes, overrideBytes)
		definition := cmp.Or(definitions[override.I32(0)], &listDefinition{})
		l := &word.List{Levels: definition.levels, Counts: &definition.counts, Restarts: map[int]int{}}
		rest = rest.From(4)
		for range override.U8(overriddenLevelsAt) {
			rest = r.overrideLevel(l, rest)
		}
		r.lists = append(r.lists, l)
	}
}

// readListDefinitions returns the definitions by their id.
func (r *reader) readListDefinitions() map[int]*listDefinition {
	const definitionBytes, flagsAt, singleLevel = 28, 26, 0x1
	offset, length := r.locate(listsPart)
	if length <= 0 {
		return nil
	}
	table := r.table.From(offset) // the levels come after the end of the part
	count := min(table.U16(0), len(table)/definitionBytes)
	rest := table.From(2 + count*definitionBytes)
	definitions := map[int]*listDefinition{}
	for i := 0; i < count && r.Spend(word.ListLevels*levelCost); i++ {
		stored := table.Range(2+i*definitionBytes, definitionBytes)
		d := &listDefinition{}
		for level := range d.levels {
			if level == 0 || stored.U8(flagsAt)&singleLevel == 0 {
				d.levels[level], rest = r.readLevel(rest)
			}
		}
		definitions[stored.I32(0)] = d
	}
	return definitions
}

// overrideLevel applies the LFOLVL at the start of b to a list, and returns the bytes after it.
func (r *reader) overrideLevel(l *word.List, b ole.Bytes) (rest ole.Bytes) {
	const levelMask, hasStart, hasFormat = 0x0F, 0x10, 0x20
	start := b.I32(0)
	flags := b.U8(4)
	level := min(flags&levelMask, word.ListLevels-1)
	rest = b.From(8)
	if flags&hasFormat != 0 {
		l.Levels[level], rest = r.readLevel(rest)
		start = l.Levels[level].Start
	}
	if flags&hasStart != 0 {
		l.Restarts[level] = start
	}
	return rest
}

// readLevel reads the LVL at the start of b.
func (r *reader) readLevel(b ole.Bytes) (level *word.Level, rest ole.Bytes) {
	const formatAt, flagsAt, characterSizeAt, paragraphSizeAt, restartLimitAt, fixedBytes = 4, 5, 24, 25, 26, 28
	const isLegal, noRestart, longestPattern = 0x4, 0x8, 300
	sprms := b.Range(fixedBytes+b.U8(paragraphSizeAt), b.U8(characterSizeAt))
	pattern, rest := countedText(b.From(fixedBytes + b.U8(paragraphSizeAt) + len(sprms)))
	restartLimit := word.ListLevels
	if b.U8(flagsAt)&noRestart != 0 {
		restartLimit = b.U8(restartLimitAt)
	}
	return &word.Level{
		Format:       word.NumeralFormat(b.U8(formatAt)),
		Start:        b.I32(0),
		Pattern:      pattern[:min(len(pattern), longestPattern)],
		Font:         r.font(r.changeCharacters(characterFormat{}, sprms).font).name,
		Legal:        b.U8(flagsAt)&isLegal != 0,
		RestartLimit: restartLimit,
	}, rest
}

// nextLabel counts a paragraph, and returns its label and level if it is in a list.
func (r *reader) nextLabel(p paragraphFormat) (label string, level int) {
	const oldBullet = 11
	if (r.old || p.list == oldList) && p.oldNumbering != 0 {
		if p.oldNumbering != oldBullet {
			r.Caveat(word.NumberingCaveat)
		}
		return markdown.PlainBullet, 0
	}
	if p.list < 1 || p.list > len(r.lists) {
		return "", 0
	}
	l := r.lists[p.list-1]
	level = min(p.level, word.ListLevels-1)
	if own := l.Levels[level]; own != nil {
		r.Spend(int64(len(own.Pattern))) // a long pattern may give a label with no text
	}
	return l.Next(level), level
}
