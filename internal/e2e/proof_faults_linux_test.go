//go:build amd64 || arm64

package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

// A mishap is what befalls one call. A full disk also fails every later call that takes space.
type mishap struct {
	name  string
	errno unix.Errno
}

var mishaps = []mishap{{"an error", unix.EIO}, {"a crash", killed}, {"a full disk", unix.ENOSPC}}

// befalls spares the release of a lock from errors. No disk is involved, and SQLite
// would wait out its time limit for itself.
func (m mishap) befalls(call stopped) bool {
	return m.errno == killed || m.errno == unix.EIO && call.name != "unlock" || call.takes
}

// strike runs one phase of a plan's life with a mishap at its nth call, and restores
// the folder. It returns the number of calls, and the state that the plan was left in.
func strike(t *testing.T, phase string, homeElsewhere bool, happen mishap, n int) (calls int, found string) {
	r := newTrial(placedWorld(t, homeElsewhere), "")
	if phase == "rollback" {
		r.ops, r.after["doomed/"] = append(r.ops, planFolder("doomed")), ""
	}
	c := r.serve()
	id := planValid(c, r.ops...)
	running := id
	if phase == "undo" {
		running = planReverse(c, planApply(c, id)).ID
	}
	must(t, c.session.Close())

	counting := phase != "rollback"
	var struck stopped
	said := r.supervised(func(call stopped) unix.Errno {
		if call.name == "mkdir" && strings.HasSuffix(call.path, "/doomed") {
			counting = true
			return unix.EDQUOT
		} else if !counting || !happen.befalls(call) {
			return 0
		}
		if calls++; calls == n {
			struck = call
		} else if calls < n || happen.errno != unix.ENOSPC {
			return 0
		}
		return happen.errno
	}, "apply", running)
	t.Cleanup(func() {
		if t.Failed() && struck.name != "" {
			t.Logf("struck at %s %s, and Remit said: %s", struck.name, struck.path, said)
		}
	})
	lacks(t, said, "panic", "goroutine ")
	if strings.Contains(said, "does nothing") && phase == "apply" {
		equal(t, snapshot(t, r.root), r.before)
	}
	r.keepsAll()
	// What a rollback has copied back from another file system is not the very item
	// that the plan named, so that plan is stale and can only be undone.
	return calls, r.restore(id, n%2 == 0 && (phase != "rollback" || !homeElsewhere))
}

func TestNothingIsLostToAMishapAtAnyCall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var mu sync.Mutex
	found := map[string]int{}
	t.Cleanup(func() { t.Log("plans were left:", found) })
	for _, phase := range []string{"apply", "rollback", "undo"} {
		for _, elsewhere := range []bool{false, true} {
			for _, happen := range mishaps {
				calls, _ := strike(t, phase, elsewhere, happen, math.MaxInt)
				for _, n := range random.Perm(calls)[:effort(6, calls)] {
					t.Run(fmt.Sprintf("%s/elsewhere=%t/%s/%d", phase, elsewhere, happen.name, n+1), func(t *testing.T) {
						t.Parallel()
						_, status := strike(t, phase, elsewhere, happen, n+1)
						mu.Lock()
						defer mu.Unlock()
						found[status]++
					})
				}
			}
		}
	}
}

// What a copy has left is looked at once more, for its undo.
func TestNothingIsLostWhenACopyCannotBeStamped(t *testing.T) {
	r := newTrial(emptyWorld(t), "")
	id := planValid(r.serve(), r.ops...)
	said := r.supervised(func(call stopped) unix.Errno {
		return map[bool]unix.Errno{true: unix.EIO}[call.name == "list" && call.path == r.path("copy")]
	}, "apply", id)
	contains(t, said, "is interrupted")
	r.restore(id, true)
}

// A real file system fills up under the workspace, the home or both, at a random moment.
func TestNothingIsLostOnAFullDisk(t *testing.T) {
	random, found := rand.New(rand.NewPCG(2, 2)), map[string]int{}
	t.Cleanup(func() { t.Log("plans were left:", found) })
	for round := range effort(6, 150) {
		t.Run(fmt.Sprint(round), func(t *testing.T) {
			small := t.TempDir()
			if err := unix.Mount("tmpfs", small, "tmpfs", 0, "size=2m"); err != nil {
				t.Skipf("only root can mount a small disk: %v", err)
			}
			t.Cleanup(func() { must(t, unix.Unmount(small, unix.MNT_DETACH)) })
			w := emptyWorld(t)
			if round%3 != 0 {
				w.home = filepath.Join(small, "home")
			}
			if round%3 != 1 {
				w.root = filepath.Join(small, "root")
			}
			r := newTrial(w, "")
			c := r.serve()
			id := planValid(c, r.ops...)
			must(t, c.session.Close())

			ballast, left := filepath.Join(small, "ballast"), random.IntN(60)
			r.supervised(func(call stopped) unix.Errno {
				if call.takes {
					if left--; left == -1 {
						equal(t, os.WriteFile(ballast, make([]byte, 3<<20), 0o600) != nil, true)
					}
				}
				return 0
			}, "apply", id)
			r.keepsAll()
			must(t, os.Remove(ballast))
			found[r.restore(id, round%2 == 0)]++
		})
	}
}
