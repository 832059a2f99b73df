// Package e2e tests the built binary from outside: as an MCP client over stdio or HTTP, as a person at a
// real pseudo-terminal, and in a real browser. It calls none of the product's functions to get a result.
//
// The tests come in three sizes. `go test -short` samples every area, and skips the proofs and whatever
// needs a browser, a mounted disk or a slow outside program. `go test` runs every test, the large ones in a
// small form. With REMIT_LONG=1, those run at full size.
//
// `go test -race` builds the binary with the race detector too, and fails on any race that it reports.
//
// Under Wine there is no Go and no browser. REMIT_TEST_BINARY then names a remit that is already built, and
// REMIT_TEST_CHROMIUM gives the debugging address of a Chromium that is already running.
package e2e

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"

	_ "remit/internal/cli" // so that a change to the product is a change to these tests, for Go's cache
)

var (
	// sharedDir is a temporary folder for what all the tests share, such as the binary.
	sharedDir string
	// binary is the path of the remit under test.
	binary string
)

func TestMain(m *testing.M) {
	flag.Parse()
	if err := runTests(m); err != nil {
		log.Fatal(err)
	}
}

// runTests builds the binary, runs the tests, and cleans up what they shared.
func runTests(m *testing.M) (err error) {
	if sharedDir, err = os.MkdirTemp("", "remit-e2e"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(sharedDir) }() // what is left, the system clears
	// Some tests run the binary as another user.
	if err := os.Chmod(sharedDir, 0o755); err != nil {
		return err
	}

	endProcesses, err := superviseProcesses()
	if err != nil {
		return err
	}
	defer endProcesses()

	if raceEnabled {
		binary, err = buildWithRaceDetector()
	} else {
		binary, err = ordinaryBinary()
	}
	if err != nil {
		return err
	}

	if err := raiseParallelism(); err != nil {
		return err
	}
	defer closeChromium()
	m.Run()
	return takeRaceReports("*")
}

// raiseParallelism runs three tests at once for each core, unless -parallel says otherwise. A test spends
// much of its time waiting for a disk or a timer, so one for each core would leave the cores idle.
func raiseParallelism() error {
	given := false
	flag.Visit(func(f *flag.Flag) { given = given || f.Name == "test.parallel" })
	if given {
		return nil
	}
	return flag.Set("test.parallel", strconv.Itoa(3*runtime.GOMAXPROCS(0)))
}

// ordinaryBinary returns the path of a remit that is built as a release is: without cgo or the race detector.
var ordinaryBinary = sync.OnceValues(func() (string, error) {
	if built := os.Getenv("REMIT_TEST_BINARY"); built != "" {
		return filepath.Abs(built)
	}
	// Leaving out debugging information halves the time to link. Stack traces do not need it.
	return build("ordinary", "CGO_ENABLED=0", "-race=false", "-gcflags=all=", "-ldflags=-w")
})

// build compiles remit into the named folder of sharedDir, and returns its path.
func build(folder, variable string, flags ...string) (string, error) {
	path := filepath.Join(sharedDir, folder, "remit")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	cmd := exec.Command("go", "build", "-o", path)
	cmd.Args = append(cmd.Args, flags...)
	cmd.Args = append(cmd.Args, "remit/cmd/remit")
	cmd.Env = append(os.Environ(), variable)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building remit: %w\n%s", err, out)
	}
	return path, os.Chmod(filepath.Dir(path), 0o755)
}

// fullSize reports whether the large tests are to run at their full size.
var fullSize = os.Getenv("REMIT_LONG") != ""

// effort returns the size of a test's input or its number of rounds: quick, or long at full size.
func effort(quick, long int) int {
	if fullSize {
		return long
	}
	return quick
}

// skipIfShort leaves a slow test out of `go test -short`.
func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

// needProgram skips the test where an outside program is missing, except in CI.
func needProgram(t *testing.T, name string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil {
		lacking(t, err)
	}
}

// needSlowProgram is needProgram for a program that takes too long for `go test -short`.
func needSlowProgram(t *testing.T, name string) {
	t.Helper()
	skipIfShort(t)
	needProgram(t, name)
}

// lacking skips a test that needs something this machine lacks. In CI, where nothing may be skipped, it
// fails the test.
func lacking(t *testing.T, what error) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}
