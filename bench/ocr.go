package main

import (
	"fmt"
	"image"
	"image/png"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"remit/internal/document/pdf/pdftest"
)

// scannedPage returns a US Letter page of 10-point prose at 300 dots to the inch, with one "needle".
func scannedPage(random *rand.Rand) *image.Gray {
	words := strings.Fields("the plan is stored and a person approves it " +
		"before any file in their folder changes at all")
	var text strings.Builder
	for range 45 {
		for range 20 {
			text.WriteString(words[random.IntN(len(words))] + " ")
		}
		text.WriteString("\n")
	}
	return pdftest.Print(image.Pt(2550, 3300), 42, text.String()+"and a needle at the end")
}

// benchOCR times reading a scanned PDF, against tesseract on the same pages as PNG files. Each side runs
// one single-threaded tesseract on each core.
func benchOCR() {
	const (
		pageCount = 20
		maxRuns   = 3       // each takes a minute or more
		allLines  = 100_000 // fs_read's default would stop after eight pages
	)
	defer func(asked int) { *runs = asked }(*runs)
	*runs = min(*runs, maxRuns)

	root := must(os.MkdirTemp(*work, "ocr"))
	random := rand.New(rand.NewPCG(0, 0))
	pages := make([]pdftest.ScanPage, pageCount)
	pictures := make([]string, pageCount)
	for i := range pages {
		pages[i].Picture = scannedPage(random)
		pictures[i] = filepath.Join(root, fmt.Sprint(i, ".png"))
		file := must(os.Create(pictures[i]))
		check(png.Encode(file, pages[i].Picture))
		check(file.Close())
	}
	check(os.WriteFile(filepath.Join(root, "scan.pdf"), pdftest.Scan(pages...), 0o600))
	home := newHome(root)
	c := serve(home)
	defer c.stop()

	compare(fmt.Sprintf("OCR of %d scanned pages", pageCount), func() (time.Duration, int) {
		check(os.RemoveAll(filepath.Join(home, "cache", "text")))
		read, took := call[struct {
			Content   string
			Truncated bool
		}](c, "fs_read", args{"path": "scan.pdf", "maxLines": allLines})
		if read.Truncated {
			log.Fatal("fs_read gave only a part of the scan, so its needles cannot be counted")
		}
		return took, strings.Count(read.Content, "needle")
	}, "tesseract", tesseractTrial(pictures), 1.2)
}

// tesseractTrial returns the trial of tesseract with its default settings, which counts the needles.
func tesseractTrial(pictures []string) trial {
	return func() (time.Duration, int) {
		began := time.Now()
		var needles atomic.Int64
		var group errgroup.Group
		group.SetLimit(runtime.GOMAXPROCS(0))
		for _, picture := range pictures {
			group.Go(func() error {
				tesseract := exec.Command("tesseract", picture, "stdout", "--dpi", "300")
				tesseract.Env = append(os.Environ(), "OMP_THREAD_LIMIT=1")
				text, err := tesseract.Output()
				needles.Add(int64(strings.Count(string(text), "needle")))
				return err
			})
		}
		check(group.Wait())
		return time.Since(began), int(needles.Load())
	}
}
