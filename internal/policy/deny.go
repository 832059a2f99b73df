package policy

import (
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"remit/internal/text/glob"
)

func mustCompile(patterns ...string) glob.Set {
	set, err := glob.Compile(patterns...)
	if err != nil {
		panic(err)
	}
	return set
}

// Deny decides which entries of a workspace are never readable. The zero value
// applies the built-in rules alone.
type Deny struct {
	global glob.Set // the configuration's top-level deny list
	own    glob.Set // the workspace's deny list
	// senders holds the rules of both lists that name the senders of mail.
	senders []senderRule
	// roots holds each way to write the root's host path, folded. With them a built-in rule such
	// as .config/gcloud still matches when the root is .config.
	roots []folderPath
	// spellings remembers the folder that was last judged, since a walk judges its entries in turn.
	spellings *atomic.Pointer[folderSpellings]
	// rootRule is the built-in rule, if any, that names a place which holds the root.
	rootRule string
}

// At returns a copy of d that knows a host path of the workspace's root, so that built-in rules
// apply to the folders above the root too. Call it for each way to write that path.
func (d Deny) At(host string) Deny {
	root := newFolderPath(strings.Trim(glob.Fold(filepath.ToSlash(host)), "/"))
	if slices.Contains(d.roots, root) {
		return d
	}
	d.roots = append(slices.Clip(d.roots), root)
	d.spellings = new(atomic.Pointer[folderSpellings])
	for place := root.folded; place != "" && d.rootRule == ""; place, _ = glob.SplitLast(place) {
		dir, name := glob.SplitLast(place)
		ancestor := entry{names: appendOriginals(nil, name), folder: true}
		builtin := ancestor.decide(builtinPlaces, dir)
		if !builtin.denies {
			continue
		}
		if !ancestor.decide(d.global, dir).lifts(builtin) && !ancestor.decide(d.own, dir).lifts(builtin) {
			d.rootRule = builtin.pattern
		}
	}
	return d
}

// Patterns returns each list of patterns that decides what d denies.
func (d Deny) Patterns() [][]string {
	return [][]string{d.global.Patterns(), d.own.Patterns(), builtinDeny().Patterns()}
}

// A Denial is why an entry is denied. The zero value denies nothing.
type Denial struct {
	Rule string // the pattern, as it was written
	// Copy is set if the rule matches a name that the entry's own is a copy or backup of.
	Copy bool
	// Unless names something harmless that the entry may be. A caller that has checked that it is
	// that may allow it.
	Unless Exemption
}

// An Exemption is something harmless that shares its name with a secret.
type Exemption int

// The exemptions. Only built-in rules have one.
const (
	NoExemption Exemption = iota
	Keynote               // a presentation named *.key
	Absent                // nothing yet, so that a plan may make a folder named Cookies
)

// Judge says why an entry is denied, if it is. It does not judge the folders
// between the root and the entry. The path is relative to the root and has been
// through [glob.Fold]; folder is true for folders and links.
func (d Deny) Judge(folded string, folder bool) Denial {
	dir, name := glob.SplitLast(folded)
	if strings.HasPrefix(name, ".remit-") && strings.HasSuffix(name, ".tmp") {
		return Denial{Rule: ".remit-*.tmp"}
	}

	var buffer [8]string // keeps the names off the heap
	e := entry{names: appendOriginals(buffer[:0], name), folder: folder}
	global := e.decide(d.global, dir)
	if global.denies {
		return global.denial()
	}
	own := e.decide(d.own, dir)
	if own.denies {
		return own.denial()
	}

	// The built-in rules apply unless one of the operator's lists takes them back.
	builtin := e.decideAmong(builtinDeny(), func() []string { return d.hostSpellings(dir) })
	if dir == "" && d.rootRule != "" {
		builtin = decision{pattern: d.rootRule, denies: true}
	}
	if !builtin.denies || global.lifts(builtin) || own.lifts(builtin) {
		return Denial{}
	}
	denial := builtin.denial()
	switch builtin.pattern {
	case keyExtension:
		denial.Unless = Keynote
	case browserDatabases, credentialsFile:
		denial.Unless = Absent
	}
	return denial
}

// OperatorsRule returns the rule that would deny a folder at a folded path, or "". It leaves out the built-in ones.
func (d Deny) OperatorsRule(folded string) (rule string) {
	dir, name := glob.SplitLast(folded)
	for _, list := range []glob.Set{d.global, d.own} {
		if decided := (entry{names: []string{name}, folder: true}).decide(list, dir); decided.denies {
			return decided.pattern
		}
	}
	return ""
}

// An entry is a name, as the rules see it.
type entry struct {
	names  []string // its own name, and then those that it may be a copy of
	folder bool
}

// A decision is what one list of patterns says of an entry.
type decision struct {
	pattern string // "" if none matches
	denies  bool
	name    int // the index of the entry's name that the pattern matches
}

// decide returns what a list says of the first of the entry's names that it has a pattern for, in the
// folder dir.
func (e entry) decide(list glob.Set, dir string) decision {
	return e.decideAmong(list, func() []string { return dirSpellings(dir, nil) })
}

// decideAmong is decide for a folder whose spellings dirs returns.
func (e entry) decideAmong(list glob.Set, dirs func() []string) decision {
	if list.Empty() {
		return decision{}
	}
	for i, name := range e.names {
		pattern, denies := list.DecideAmong(name, e.folder, dirs)
		if pattern != "" {
			return decision{pattern: pattern, denies: denies, name: i}
		}
	}
	return decision{}
}

// folderSpellings is a result of dirSpellings, with the folder that it is for.
type folderSpellings struct {
	dir       string
	spellings []string
}

// hostSpellings returns dirSpellings under the workspace's roots. A built-in rule for all that is in
// some folder needs them for every file, and they are slow to work out.
func (d Deny) hostSpellings(dir string) []string {
	if d.spellings == nil {
		return dirSpellings(dir, nil)
	}
	last := d.spellings.Load()
	if last == nil || last.dir != dir {
		last = &folderSpellings{dir: dir, spellings: dirSpellings(dir, d.roots)}
		d.spellings.Store(last)
	}
	return last.spellings
}

// A folderPath is a folder's folded path, and that path as it would be if no folder on it were a copy.
type folderPath struct{ folded, original string }

func newFolderPath(folded string) folderPath {
	return folderPath{folded: folded, original: originalFolders(folded)}
}

// dirSpellings returns a folder's path from the workspace's root and from the top of
// the host, each also as it would be if no folder on it were a copy.
func dirSpellings(dir string, roots []folderPath) []string {
	dirs := make([]string, 0, 2*(1+len(roots)))
	inside := newFolderPath(dir)
	addUnder := func(root folderPath) {
		dirs = append(dirs, strings.Trim(root.folded+"/"+inside.folded, "/"))
		if root.original != root.folded || inside.original != inside.folded {
			dirs = append(dirs, strings.Trim(root.original+"/"+inside.original, "/"))
		}
	}
	addUnder(folderPath{})
	for _, root := range roots {
		addUnder(root)
	}
	return dirs
}

// lifts reports whether an operator's "!" pattern takes back a built-in decision. A
// pattern for the original of a copy does not lift a rule that matches the copy itself.
func (d decision) lifts(builtin decision) bool {
	return d.pattern != "" && !d.denies && d.name <= builtin.name
}

func (d decision) denial() Denial { return Denial{Rule: d.pattern, Copy: d.name > 0} }
