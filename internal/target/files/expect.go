package files

import (
	"strconv"

	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// Expect is what a step assumes of an item. An empty field assumes nothing, as for the
// identity of a file that an earlier step will make.
type Expect struct {
	Kind        tree.Kind `json:"kind,omitempty"`
	ID          string    `json:"id,omitempty"`
	Version     string    `json:"version,omitempty"` // see VersionOf
	Totals      string    `json:"census,omitempty"`  // how many files and bytes a folder holds
	Hash        string    `json:"hash,omitempty"`
	Fingerprint string    `json:"stamp,omitempty"` // see tree.Fingerprint
}

// VersionOf returns a file's size and time, as a step records them.
func VersionOf(info tree.Info) string {
	return strconv.FormatInt(info.Size, 10) + "@" + info.Revision()
}

// expectOf returns what can be assumed of an item without reading it.
func expectOf(info tree.Info) Expect {
	expect := Expect{Kind: info.Kind, ID: info.ID}
	// The time of a service's own kind of file lags behind edits, and changes when it is renamed.
	if info.ID != "" && info.Kind == tree.File && !info.IsNative() {
		expect.Version = VersionOf(info)
	}
	return expect
}

// Fits reports whether info meets the assumptions that need no reading to check.
func (e Expect) Fits(info tree.Info) bool {
	return Expect{Kind: e.Kind, ID: e.ID, Version: e.Version}.metBy(expectOf(info))
}

func (e Expect) metBy(got Expect) bool {
	meets := func(want, got string) bool { return want == "" || want == got }
	return meets(string(e.Kind), string(got.Kind)) &&
		(e.ID == "" || volume.MatchesID(e.ID, got.ID)) &&
		meets(e.Version, got.Version) &&
		meets(e.Totals, got.Totals) &&
		meets(e.Hash, got.Hash) &&
		meets(e.Fingerprint, got.Fingerprint)
}
