package plan

import (
	"slices"

	"remit/internal/tree"
)

// Lost returns the qualified paths, as they are before steps run, of the items that those trash or give other content,
// even after moving them. It errs on the side of loss: a moved folder counts as lost if any of its items is.
func Lost(steps []Step) *tree.PathSet {
	lost := &tree.PathSet{}
	for _, step := range slices.Backward(steps) {
		preview := step.Body.Preview()
		from, to := preview.Source(), preview.Destination()
		switch preview.Effect {
		case Removes, Alters, Overwrites:
			lost.Add(from)
		case Moves:
			if lost.Covers(to) || lost.Below(to) {
				lost.Add(from)
			}
		case Adds, Copies:
		}
	}
	return lost
}
