package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"remit/internal/app"
	"remit/internal/audit"
	"remit/internal/store"
)

// A measure is one amount, in milliseconds or megabytes.
type measure struct {
	name   string
	unit   string
	amount float64
	growth float64 // how many times larger the amount may be for ten times the work
}

// The growths that are allowed, with room for noise.
const (
	linear = 12  // for an amount that should grow with the work
	flat   = 1.5 // for one that should not grow
)

// tenfold returns a benchmark that does a job at its usual size and at ten times that. what names the size's unit.
func tenfold(what string, size int, do func(size int) []measure) func() {
	return func() {
		usual := do(size)
		for i, m := range do(10 * size) {
			ratio := m.amount / usual[i].amount
			fmt.Printf("| %s, %d %s | %.0f %s | a tenth, %.0f %[5]s | %.2[7]f | %g | %s |\n",
				m.name, 10*size, what, m.amount, m.unit, usual[i].amount, ratio, m.growth,
				verdict(ratio <= m.growth))
		}
	}
}

// timed measures the median time of some work.
func timed(name string, growth float64, once func() time.Duration) measure {
	once() // to warm up
	times := make([]time.Duration, *runs)
	for i := range times {
		times[i] = once()
	}
	return medianTime(name, growth, times)
}

func medianTime(name string, growth float64, times []time.Duration) measure {
	return measure{name: name, unit: "ms", amount: median(times), growth: growth}
}

func startUp(dir string) measure {
	return timed("Start and make a first call", flat, func() time.Duration {
		began := time.Now()
		c := serve(dir)
		defer c.stop()
		c.request("tools/list", args{})
		call[struct{}](c, "workspace_roots", args{})
		return time.Since(began)
	})
}

func peakMemory(megabytes int, growth float64) measure {
	return measure{name: "Peak memory", unit: "MB", amount: float64(megabytes), growth: growth}
}

// measureFiles measures searches of n files, which it keeps in memory. On a disk a million of them
// may fall out of the page cache while a tenth do not, and the ratio would then measure the disk.
func measureFiles(n int) []measure {
	root := numberedFilesIn("/dev/shm", n)
	defer func() { check(os.RemoveAll(root)) }()
	dir := newHome(root)
	c := serve(dir)
	defer c.stop()
	calling := func(name, tool string, arguments args) measure {
		return timed(name, linear, func() time.Duration {
			_, took := call[struct{}](c, tool, arguments)
			return took
		})
	}
	return []measure{
		startUp(dir),
		calling("Search content", "fs_search_content", args{"query": "file 7777\\b", "regex": true}),
		calling("Search names", "fs_search_files", args{"pattern": "7777.*"}),
		calling("Map", "repo_map", args{}),
		peakMemory(c.megabytes("VmHWM"), linear),
	}
}

// measureSteps measures proposing, applying and undoing a plan of n moves.
func measureSteps(n int) []measure {
	root := numberedFiles(n)
	check(os.Mkdir(filepath.Join(root, "all"), 0o700))
	dir := newHome(root)
	c := serve(dir)
	defer c.stop()

	type proposal struct{ ID string }
	apply := func(p proposal) time.Duration {
		outcome, took := call[struct{ Executed int }](c, "apply_proposal", args{"proposal_id": p.ID, "dry_run": false})
		if outcome.Executed != n {
			check(fmt.Errorf("%d of %d steps ran", outcome.Executed, n))
		}
		return took
	}
	moveAll := args{"op": "move_matching", "glob": "*.txt", "recursive": true, "to": "all"}
	var proposing, applying, undoing []time.Duration
	for range *runs {
		p, took := call[proposal](c, "propose_operations", args{"ops": []args{moveAll}})
		proposing = append(proposing, took)
		applying = append(applying, apply(p))
		undo, took := call[proposal](c, "propose_undo", args{"proposal_id": p.ID})
		undoing = append(undoing, took+apply(undo))
	}
	return []measure{
		startUp(dir),
		medianTime("Propose", linear, proposing),
		medianTime("Apply", linear, applying),
		medianTime("Undo", linear, undoing),
		peakMemory(c.megabytes("VmHWM"), linear),
	}
}

// measureAudit measures reading and verifying an audit log of n rows.
func measureAudit(n int) []measure {
	dir := newHome(numberedFiles(1))
	h := must(app.Open(dir, time.Now))
	check(h.Log.Store.Update(store.Quick, func(tx store.Tx) (err error) {
		for i := 0; i < n && err == nil; i++ {
			entry := h.Log.Begin(audit.Client, "fs_read")
			entry.Workspace = "w"
			entry.Subject = fmt.Sprint("folder/file-", i)
			err = h.Log.Append(tx, entry, audit.OK, "")
		}
		return err
	}))
	check(h.Close())
	running := func(name string, growth float64, arguments ...string) measure {
		return timed(name, growth, func() time.Duration {
			began := time.Now()
			check(command(dir, arguments...).Run())
			return time.Since(began)
		})
	}
	return []measure{
		startUp(dir),
		running("Show the last rows", flat, "audit"),
		running("Verify", linear, "audit", "verify"),
		peakMemory(peakOfCommand(command(dir, "audit", "verify")), flat),
	}
}

// peakOfCommand runs a command, and returns its peak memory in megabytes. It reads that while the command runs,
// since the peak that the system reports of a finished child is never below this process's own.
func peakOfCommand(cmd *exec.Cmd) (peak int) {
	check(cmd.Start())
	for ; ; time.Sleep(10 * time.Millisecond) {
		megabytes, running := readMegabytes(cmd.Process.Pid, "VmHWM")
		if !running {
			check(cmd.Wait())
			return peak
		}
		peak = megabytes
	}
}
