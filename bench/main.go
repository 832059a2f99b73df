// Bench times the built binary over stdio, with auditing on, in turn with the
// programs that it is measured against, and prints a Markdown table. bench/run
// installs those programs and starts it.
package main

import (
	"flag"
	"fmt"
	"log"
	"regexp"
	"runtime"
	"time"
)

var (
	remit = flag.String("remit", "remit", "the binary to measure")
	work  = flag.String("work", ".", "an empty folder for corpora and homes")
	runs  = flag.Int("runs", 15, "how many times each side is timed")
	only  = flag.String("only", "", "run the groups whose names match this pattern; tenfold runs only if named")

	bookPath    = flag.String("pdf", "/usr/share/debian-reference/debian-reference.en.pdf", "a long PDF to time")
	scifactPath = flag.String("scifact", "", "the folder of SciFact, as docs/finding.md describes it")
)

// groups lists the benchmarks, by the names that -only matches.
var groups = []struct {
	name        string
	run         func()
	onlyIfNamed bool
}{
	{name: "search", run: benchSearch},
	{name: "duplicates", run: benchDuplicates},
	{name: "documents", run: benchDocuments},
	{name: "ocr", run: benchOCR},
	{name: "index", run: benchIndex},
	{name: "tables", run: benchTables},
	{name: "git", run: benchGit},
	{name: "server", run: benchServer},
	{name: "moves", run: benchMoves},
	{name: "extract", run: benchExtract},
	{name: "unpack memory", run: benchExtractMemory},
	{name: "mail", run: benchMail},
	{name: "http", run: benchHTTP},
	{name: "replicas", run: benchReplicas},
	{name: "review", run: benchReview},
	{name: "memory", run: benchMemory},
	{name: "scale", run: benchScale},
	{name: "tenfold files", run: tenfold("files", 100_000, measureFiles), onlyIfNamed: true},
	{name: "tenfold steps", run: tenfold("steps", 10_000, measureSteps), onlyIfNamed: true},
	{name: "tenfold audit", run: tenfold("audit rows", 100_000, measureAudit), onlyIfNamed: true},
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	fmt.Printf("%s, %s/%s, %d cores, medians of %d\n\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), *runs)
	fmt.Println("| Work | Remit | Against | Ratio | Target | |\n|---|---|---|---|---|---|")
	for _, group := range groups {
		if must(regexp.MatchString(*only, group.name)) && (!group.onlyIfNamed || *only != "") {
			began := time.Now()
			group.run()
			log.Printf("The group %q took %v.", group.name, time.Since(began).Round(time.Second))
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
