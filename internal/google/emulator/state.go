package emulator

import (
	"cmp"
	"maps"
)

// A State is an emulator's items, spreadsheets and sign-ins, as plain data. Tests store one as JSON
// with each saved Remit home, so a field may be added but never changed.
type State struct {
	Items []SavedItem // in the order in which they were made
	// Serial counts the ids that have been given out.
	Serial int
	// SignIns has the scopes of each refresh token.
	SignIns map[string][]string
	// People has the address of each refresh token that is not that of Me.
	People map[string]string `json:",omitempty"`
	// Groups has the members of each group.
	Groups map[string][]string `json:",omitempty"`
}

// A SavedItem is an Item together with its unexported state.
type SavedItem struct {
	Item
	SharedDrive bool              `json:",omitempty"`
	Version     int               `json:",omitempty"`
	Tabs        []SavedTab        `json:",omitempty"`
	NamedRanges map[string]string `json:",omitempty"`
}

// A SavedTab is one tab of a spreadsheet.
type SavedTab struct {
	ID            int
	Title         string
	Height, Width int
	Properties    map[string]any
	Rows          [][]map[string]any
	Merges        [][4]int // top, left, bottom and right
}

// Save returns the emulator's data. The caller must not change it.
func (s *Server) Save() State {
	defer s.locked()()
	state := State{Serial: s.serial, SignIns: map[string][]string{}, People: map[string]string{}, Groups: s.groups}
	for secret, granted := range s.refresh {
		state.SignIns[secret] = granted.scopes
		if granted.person != Me {
			state.People[secret] = granted.person
		}
	}
	for _, item := range s.order {
		saved := SavedItem{Item: *item, SharedDrive: item.sharedDrive, Version: item.version}
		if item.workbook != nil {
			saved.NamedRanges = item.workbook.named
			for _, t := range item.workbook.tabs {
				saved.Tabs = append(saved.Tabs, t.save())
			}
		}
		state.Items = append(state.Items, saved)
	}
	return state
}

// Restore replaces the emulator's data with what Save returned.
func (s *Server) Restore(state State) {
	defer s.locked()()
	s.drive = newDrive()
	s.accounts = newAccounts()
	for secret, scopes := range state.SignIns {
		s.refresh[secret] = &token{scopes: scopes, person: cmp.Or(state.People[secret], Me)}
	}
	maps.Copy(s.groups, state.Groups)
	for _, saved := range state.Items {
		saved.sharedDrive = saved.SharedDrive
		item := s.add(saved.Item)
		item.version = saved.Version
		if saved.Tabs != nil {
			item.workbook = &workbook{named: saved.NamedRanges}
			for _, t := range saved.Tabs {
				item.workbook.tabs = append(item.workbook.tabs, t.restore())
			}
		}
	}
	s.serial = state.Serial
}

func (t *tab) save() SavedTab {
	saved := SavedTab{
		ID:         t.id,
		Title:      t.title,
		Height:     t.height,
		Width:      t.width,
		Properties: t.properties,
		Rows:       t.rows,
	}
	for _, merged := range t.merges {
		saved.Merges = append(saved.Merges, [4]int{merged.top, merged.left, merged.bottom, merged.right})
	}
	return saved
}

func (t SavedTab) restore() *tab {
	restored := &tab{id: t.ID, title: t.Title, height: t.Height, width: t.Width, properties: t.Properties, rows: t.Rows}
	for _, edges := range t.Merges {
		merged := region{top: edges[0], left: edges[1], bottom: edges[2], right: edges[3]}
		restored.merges = append(restored.merges, merged)
	}
	return restored
}
