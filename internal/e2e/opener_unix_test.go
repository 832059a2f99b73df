//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// An opener stands in for the system's opener of web addresses. It writes them down, and prints them as a
// careless one might.
type opener struct {
	w    *world
	log  string
	read int // how many addresses next has returned
}

// withOpener puts an opener on the world's PATH, which exits with status.
func (w *world) withOpener(status string) *opener {
	w.t.Helper()
	dir := w.t.TempDir()
	o := &opener{w: w, log: filepath.Join(dir, "opened")}
	script := "#!/bin/sh\necho \"$1\" >>'" + o.log + "'\necho \"$1\"\necho \"$1\" >&2\nexit " + status + "\n"
	for _, name := range []string{"xdg-open", "open"} {
		must(w.t, os.WriteFile(filepath.Join(dir, name), []byte(script), 0o755))
	}
	w.env = append(w.env, "BROWSER=", "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	return o
}

// opened returns every address that the opener has been given.
func (o *opener) opened() []string {
	written, _ := os.ReadFile(o.log) // there is no file until the first
	return strings.Fields(string(written))
}

// next waits for the next address.
func (o *opener) next() string {
	o.w.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if all := o.opened(); len(all) > o.read {
			o.read++
			return all[o.read-1]
		}
	}
	o.w.t.Fatal("the browser was not opened")
	return ""
}
