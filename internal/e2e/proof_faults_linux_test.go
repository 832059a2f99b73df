//go:build amd64 || arm64

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

// A mishap judges a call, given how many calls are still to come before its moment.
type mishap func(left int, call stopped) unix.Errno

var mishaps = map[string]mishap{
	"an I/O error": func(left int, _ stopped) unix.Errno { return map[bool]unix.Errno{true: unix.EIO}[left == 0] },
	"a crash":      func(left int, _ stopped) unix.Errno { return map[bool]unix.Errno{true: killed}[left == 0] },
	"a full disk": func(left int, call stopped) unix.Errno {
		return map[bool]unix.Errno{true: unix.ENOSPC}[left <= 0 && call.takes]
	},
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
		} else if !counting {
			return 0
		}
		if calls++; calls == n {
			struck = call
		}
		return happen(n-calls, call)
	}, "apply", running)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("struck at %s %s, and Remit said: %s", struck.name, struck.path, said)
		}
	})
	lacks(t, said, "panic", "goroutine ")
	if strings.Contains(said, "does nothing") && phase == "apply" {
		equal(t, snapshot(t, r.root), r.before)
	}
	r.keepsAll()
	return calls, r.restore(id, n%2 == 0)
}

func TestNothingIsLostToAMishapAtAnyCall(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var mu sync.Mutex
	found := map[string]int{}
	t.Cleanup(func() { t.Log("plans were left:", found) })
	for _, phase := range []string{"apply", "rollback", "undo"} {
		for _, elsewhere := range []bool{false, true} {
			calls, _ := strike(t, phase, elsewhere, mishaps["a crash"], -1)
			t.Logf("%s, home elsewhere %t: %d calls", phase, elsewhere, calls)
			for _, name := range []string{"an I/O error", "a crash", "a full disk"} {
				for _, n := range random.Perm(calls)[:effort(6, calls)] {
					t.Run(fmt.Sprintf("%s/elsewhere=%t/%s/%d", phase, elsewhere, name, n+1), func(t *testing.T) {
						t.Parallel()
						_, status := strike(t, phase, elsewhere, mishaps[name], n+1)
						mu.Lock()
						defer mu.Unlock()
						found[status]++
					})
				}
			}
		}
	}
}

// A real file system fills up under the workspace, the home or both, at a random moment.
func TestNothingIsLostOnAFullDisk(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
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
			t.Log(r.restore(id, round%2 == 0))
		})
	}
}
