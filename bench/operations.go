package main

import (
	"archive/zip"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const manyFiles = 10_000

// benchMoves times applying a plan of many moves, within a workspace and into another, against the bare system
// calls. Each round moves the files back to the folder that the round before took them from.
func benchMoves() {
	one := twoFolders()
	within := serve(newHome(one))
	defer within.stop()
	compare("Apply 10,000 moves, durably", shuttle(within, func(from, to string) args {
		return args{"ops": []args{{"op": "move_matching", "path": from, "glob": "*", "to": to}}}
	}), "bare `rename` loop", bareRenames(), 10)

	two := twoFolders()
	across := serve(newHomeOf(map[string]string{"here": two + "/here", "there": two + "/there"}))
	defer across.stop()
	compare("The same, into another workspace", shuttle(across, func(from, to string) args {
		return args{"workspace": from, "ops": []args{{"op": "move_matching", "glob": "*", "to": ".", "to_workspace": to}}}
	}), "bare `rename` loop", bareRenames(), 3)
}

// twoFolders returns a new folder that holds "here", with many files, and "there", with none.
func twoFolders() string {
	root := must(os.MkdirTemp(*work, "moves"))
	check(os.Mkdir(filepath.Join(root, "here"), 0o700))
	check(os.Mkdir(filepath.Join(root, "there"), 0o700))
	for i := range manyFiles {
		check(os.WriteFile(filepath.Join(root, "here", strconv.Itoa(i)), nil, 0o600))
	}
	return root
}

// shuttle returns the trial of applying the plan that request asks for.
func shuttle(c *client, request func(from, to string) args) trial {
	from, to := "here", "there"
	return func() (time.Duration, int) {
		proposal, _ := call[struct{ ID string }](c, "propose_operations", request(from, to))
		from, to = to, from
		outcome, took := call[struct{ Executed int }](c, "apply_proposal",
			args{"proposal_id": proposal.ID, "dry_run": false})
		return took, outcome.Executed
	}
}

func bareRenames() trial {
	root := twoFolders()
	from, to := root+"/here/", root+"/there/"
	return func() (time.Duration, int) {
		began := time.Now()
		for i := range manyFiles {
			check(syscall.Rename(from+strconv.Itoa(i), to+strconv.Itoa(i)))
		}
		from, to = to, from
		return time.Since(began), manyFiles
	}
}

// benchExtract times proposing and applying the extraction of a zip, against unzip and sync.
func benchExtract() {
	root := must(os.MkdirTemp(*work, "extract"))
	defer func() { check(os.RemoveAll(root)) }() // each round leaves 1 GB, and the next group needs 15
	writeZip(filepath.Join(root, "source.zip"), addSourceFiles)
	writeZip(filepath.Join(root, "large.zip"), func(out *zip.Writer) { addLargeFiles(out, 5, 100<<20) })
	c := serve(newHome(root))
	defer c.stop()
	for _, archive := range []struct{ file, work string }{
		{file: "large.zip", work: "Unpack 5 files of 100 MB"},
		{file: "source.zip", work: "Unpack Go's source files"},
	} {
		// Each round has a folder of its own, since ext4 is slow to make files where it has just removed some.
		folder := func() string { return filepath.Base(must(os.MkdirTemp(root, "out"))) }
		compare(archive.work, func() (time.Duration, int) {
			to := folder()
			run(root, "sync")
			return extract(c, archive.file, to), countFiles(filepath.Join(root, to))
		}, "`unzip` and `sync`", func() (time.Duration, int) {
			to := folder()
			run(root, "sync")
			_, took := run(root, "sh", "-c", `unzip -q "$0" -d "$1" && sync`, archive.file, to)
			return took, countFiles(filepath.Join(root, to))
		}, 2)
	}
}

// benchExtractMemory measures the server and its worker together, unpacking many members and then much content.
func benchExtractMemory() {
	for _, archive := range []struct {
		work string
		fill func(*zip.Writer)
	}{
		{work: "Peak memory unpacking 10,000 files", fill: func(out *zip.Writer) { addLargeFiles(out, manyFiles, 4096) }},
		{work: "Peak memory unpacking 5 GB", fill: func(out *zip.Writer) { addLargeFiles(out, 1, 5<<30) }},
	} {
		root := must(os.MkdirTemp(*work, "extract"))
		writeZip(filepath.Join(root, "a.zip"), archive.fill)
		c := serve(newHome(root))
		extract(c, "a.zip", "out")
		reportLimit(archive.work, c.megabytes("VmHWM")+c.workerPeak(), 200, "MB")
		c.stop()
		check(os.RemoveAll(root))
	}
}

// extract proposes and applies an extraction, and returns how long both took.
func extract(c *client, archive, to string) time.Duration {
	proposal, proposing := call[struct{ ID string }](c, "propose_operations",
		args{"ops": []args{{"op": "extract", "path": archive, "to": to}}})
	_, applying := call[struct{}](c, "apply_proposal", args{"proposal_id": proposal.ID, "dry_run": false})
	return proposing + applying
}

func writeZip(path string, fill func(*zip.Writer)) {
	file := must(os.Create(path))
	out := zip.NewWriter(file)
	fill(out)
	check(out.Close())
	check(file.Close())
}

// addSourceFiles adds the .go files of Go's source, but for those in testdata.
func addSourceFiles(out *zip.Writer) {
	source := os.DirFS(goSource())
	check(fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, err error) error {
		isSource := strings.HasSuffix(path, ".go") && !strings.Contains(path, "testdata")
		if err == nil && entry.Type().IsRegular() && isSource {
			_, err = must(out.Create(path)).Write(must(fs.ReadFile(source, path)))
		}
		return err
	}))
}

// addLargeFiles adds files of random bytes, stored as a zip stores photos and films.
func addLargeFiles(out *zip.Writer, files int, size int64) {
	random := rand.NewChaCha8([32]byte{})
	for i := range files {
		member := must(out.CreateHeader(&zip.FileHeader{Name: fmt.Sprintf("%d/%d.bin", i/100, i)}))
		must(io.CopyN(member, random, size))
	}
}

func countFiles(folder string) (files int) {
	check(filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files++
		}
		return err
	}))
	return files
}
