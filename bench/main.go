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
	"slices"
	"time"
)

var (
	remit = flag.String("remit", "remit", "the binary to measure")
	work  = flag.String("work", ".", "an empty folder for corpora and homes")
	runs  = flag.Int("runs", 15, "how many times each side is timed")
	only  = flag.String("only", "", "run the groups whose names match this pattern; tenfold runs only if named")

	bookPath = flag.String("pdf", "", "a long PDF to time, in place of a generated one")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	fmt.Printf("%s, %s/%s, %d cores, medians of %d\n\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), *runs)
	fmt.Println("| Work | Remit | Against | Ratio | Target | |\n|---|---|---|---|---|---|")
	for _, group := range []struct {
		name string
		run  func()
	}{
		{"search", searching},
		{"duplicates", duplicates},
		{"documents", documents},
		{"git", repositories},
		{"server", serving},
		{"moves", moving},
		{"http", servingHTTP},
		{"review", reviewing},
		{"memory", memory},
		{"scale", scaling},
		{"tenfold", tenfold},
	} {
		if must(regexp.MatchString(*only, group.name)) && (group.name != "tenfold" || *only != "") {
			group.run()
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

// A trial does some work once. It returns how long that took, and how many
// things it found, which must be the same on both sides of a comparison.
type trial func() (time.Duration, int)

// compare reports the ratio of two trials' times against a target.
func compare(name string, ours trial, peer string, theirs trial, target float64) {
	a, b := medians(name, ours, peer, theirs)
	fmt.Printf("| %s | %s | %s, %s | %.2f | %g | %s |\n", name, millis(a), peer, millis(b), a/b, target, verdict(a/b <= target))
}

// medians runs two trials in turn, after one unmeasured round that warms caches.
func medians(name string, ours trial, peer string, theirs trial) (float64, float64) {
	var mine, other []time.Duration
	for range *runs + 1 {
		took, found := ours()
		peerTook, peerFound := theirs()
		if found != peerFound {
			log.Fatalf("%s: Remit found %d and %s %d", name, found, peer, peerFound)
		}
		mine, other = append(mine, took), append(other, peerTook)
	}
	return median(mine[1:]), median(other[1:])
}

// median is in milliseconds.
func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
}

// bound reports an amount that has a ceiling instead of a peer.
func bound(name string, amount, ceiling int, unit string) {
	fmt.Printf("| %s | %d %s | | | %d %s | %s |\n", name, amount, unit, ceiling, unit, verdict(amount <= ceiling))
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

func millis(ms float64) string {
	if ms < 10 {
		return fmt.Sprintf("%.2f ms", ms)
	}
	return fmt.Sprintf("%.0f ms", ms)
}

// figure reports an amount that has no target.
func figure(name, amount string) { fmt.Printf("| %s | %s | | | | |\n", name, amount) }
