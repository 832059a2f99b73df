//go:build amd64 || arm64

package e2e

import (
	"strings"
	"testing"

	"remit/internal/e2e/disktest"
)

// changesDisk reports whether a call can change what is on a disk. A power cut at any other call
// leaves the same as a cut at the next call that can.
func changesDisk(call stoppedCall) bool {
	return call.takesSpace || call.name == "unlink" || call.name == "chmod" || call.name == "utimens"
}

// onExt4 is a layout in which place puts the root, the home or both on ext4 disks, and returns those.
func onExt4(name string, copies bool, place func(w *world, first *disktest.Disk) []*disktest.Disk) layout {
	return layout{name: name, lay: func(t *testing.T, prefixes ...string) *trial {
		w := emptyWorld(t)
		disks := place(w, disktest.New(t, disktest.Ext4))
		r := newTrial(w, prefixes...)
		r.disks, r.copies = disks, copies
		return r
	}}
}

// In these layouts only the trial's own disks lose power. The machine's disk keeps everything, as if
// it had written it all out just in time.
var powerLayouts = []layout{
	onExt4("the workspace", true, func(w *world, disk *disktest.Disk) []*disktest.Disk {
		w.rootOn(disk)
		return []*disktest.Disk{disk}
	}),
	onExt4("the home", true, func(w *world, disk *disktest.Disk) []*disktest.Disk {
		w.homeOn(disk)
		return []*disktest.Disk{disk}
	}),
	onExt4("both on one disk", false, func(w *world, disk *disktest.Disk) []*disktest.Disk {
		w.rootOn(disk)
		w.homeOn(disk)
		return []*disktest.Disk{disk}
	}),
	onExt4("both on two disks", true, func(w *world, disk *disktest.Disk) []*disktest.Disk {
		second := disktest.New(w.t, disktest.Ext4)
		w.rootOn(disk)
		w.homeOn(second)
		return []*disktest.Disk{disk, second}
	}),
}

func (r *trial) syncDisks() {
	for _, disk := range r.disks {
		disk.Sync()
	}
}

func (r *trial) cutPower() {
	for _, disk := range r.disks {
		disk.CutPower()
	}
}

// In a power cut the process dies before the struck call, and the disks lose all that it had not synced. Where
// no call is struck, the power goes just after the command has reported its result.
var powerCut = mishap{
	name:      "a power cut",
	errno:     killed,
	canStrike: changesDisk,
	before:    (*trial).syncDisks,
	after:     func(r *trial, _ string) { r.cutPower() },
}

func TestNothingIsLostToAPowerCut(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	strikeSample(t, powerLayouts, []mishap{powerCut}, 60)
}

// Recovery sees a killed run's changes in the kernel's cache. It must not record as done what a power
// cut can still take back.
var powerCutAfterRecovery = mishap{
	name:      "a power cut after recovery",
	errno:     killed,
	canStrike: changesDisk,
	before:    (*trial).syncDisks,
	after: func(r *trial, _ string) {
		r.run("list").wants(0)
		r.cutPower()
	},
}

func TestNothingIsLostToAPowerCutAfterRecovery(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	strikeSample(t, powerLayouts, []mishap{powerCutAfterRecovery}, 20)
}

// Just before the root is synced, a whole batch of steps is only in the cache.
func TestRecoveryDoesNotTrustWhatAPowerCutCanTakeBack(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	beforeRootSync := powerCutAfterRecovery
	beforeRootSync.canStrike = func(call stoppedCall) bool {
		return call.name == "sync" && strings.HasSuffix(call.path, "/root")
	}
	strikeEverywhere(t, powerLayouts[:1], []mishap{beforeRootSync}, effort(1, 20))
}
