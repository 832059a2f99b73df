package ppt

import "remit/internal/document/ole"

// Offsets in a slideAtom.
const (
	layoutAt     = 0
	masterIDAt   = 12
	notesIDAt    = 16
	slideFlagsAt = 20
)

// The kinds of text, each of which has a style in the master.
const (
	titleText        = 0
	bodyText         = 1
	otherText        = 4
	centredBodyText  = 5 // this and later kinds inherit from titleText or bodyText
	centredTitleText = 6
	textKinds        = 9
)

const outlineLevels = 5

// A textStyle is the format of text at one level of the outline.
type textStyle struct {
	paragraph paragraphFormat
	character characterFormat
}

// A master holds the shapes and the styles that slides inherit. The zero value has none.
type master struct {
	page
	styles [textKinds][outlineLevels]textStyle
}

func (r *reader) readMasters() {
	const masterCost = 8 << 10
	var defaults master
	defaults.readStyles(r.document.Child(environmentRecord))
	r.masters = map[int]*master{}
	for _, p := range r.readPages(masterList) {
		if !r.Spend(int64(masterCost + p.record.Size())) {
			return
		}
		m := &master{page: *p, styles: defaults.styles}
		m.readStyles(p.record)
		r.masters[p.id] = m
	}
	for _, m := range r.masters {
		// A master for title slides has the form of a slide, and takes its styles from the main one.
		if m.record.Type == slideRecord {
			m.styles = r.masterOf(&m.page).styles
		}
	}
}

func (r *reader) masterOf(p *page) *master {
	if m := r.masters[p.record.Child(slideAtom).Data.I32(masterIDAt)]; m != nil {
		return m
	}
	return &master{}
}

// readStyles applies the styles in a record. Each level holds only how it differs from what it inherits.
func (m *master) readStyles(parent ole.Record) {
	for kind := range m.styles {
		stored := cursor{rest: parent.ChildInstance(masterStyleAtom, kind).Data}
		levels := &m.styles[kind]
		switch {
		case kind == centredTitleText:
			*levels = m.styles[titleText]
		case kind >= centredBodyText:
			*levels = m.styles[bodyText]
		}
		for level := range min(stored.u16(), outlineLevels) {
			if kind >= centredBodyText {
				stored.u16() // the level's number
			} else if level > 0 {
				levels[level] = levels[level-1]
			}
			levels[level].paragraph = stored.paragraphFormat(levels[level].paragraph)
			levels[level].character = stored.characterFormat(levels[level].character)
		}
	}
}
