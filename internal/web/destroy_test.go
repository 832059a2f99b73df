package web

import (
	"testing"

	"remit/internal/fault"
	"remit/internal/target/files/local"
	"remit/internal/trash"
)

func TestDestroyedIsSaidOnlyOfWhatWas(t *testing.T) {
	failures := []error{fault.New(fault.Internal, "It is locked.")}
	for want, result := range map[string]trash.Result{
		"Not everything could be destroyed. It is locked.":  {Failures: failures},
		"Remit spared 1 plan that had been used meanwhile.": {Spared: []string{"a"}},
		"Destroyed the text of 2 plans.":                    {Pruned: []string{"a", "b"}},
		"Destroyed 1 file (3 B), and the text of 1 plan. Not everything could be destroyed. It is locked.": {
			Pruned: []string{"a"}, Destroyed: local.Usage{Files: 1, Bytes: 3}, Failures: failures,
		},
	} {
		if got := describePrune(result); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
