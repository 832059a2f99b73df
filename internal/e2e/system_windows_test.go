package e2e

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"
)

// killedStatus is what exitStatus returns for a process that a test has killed.
const killedStatus = 1

// pastedIntoShell returns a command that gives a line to the shell for which Remit prints its commands.
func (w *world) pastedIntoShell(line string) *exec.Cmd {
	// Wine has a program of this name that does nothing.
	sum, _ := exec.Command("powershell", "-NoProfile", "-Command", "1 + 1").Output()
	if strings.TrimSpace(string(sum)) != "2" {
		w.t.Skip("there is no PowerShell here")
	}
	shell := exec.CommandContext(w.t.Context(), "powershell", "-NoProfile", "-Command", line)
	shell.Dir = w.base
	return shell
}

// tempDirForHome returns a temporary folder that may hold a home. Windows cannot remove a home while its
// review page runs, so what is left is removed with sharedDir, after the last test.
func tempDirForHome(t *testing.T) string {
	dir, err := os.MkdirTemp(sharedDir, "world") //nolint:usetesting // t.TempDir fails if it cannot remove all.
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// newJob returns a job object with the given limits.
func newJob(flags uint32) (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = flags
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return job, err
}

// addToJob puts a running process in a job.
func addToJob(job windows.Handle, process *os.Process) error {
	var refused error
	err := process.WithHandle(func(handle uintptr) {
		refused = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	return errors.Join(err, refused)
}

// superviseProcesses puts this process in a job object that nothing it starts can leave, so that no review
// page outlives the tests. endAll ends every other process in the job.
func superviseProcesses() (endAll func(), err error) {
	job, err := newJob(windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
	if err != nil {
		return nil, err
	}
	return func() { endOthersIn(job) }, windows.AssignProcessToJobObject(job, windows.CurrentProcess())
}

// endOthersIn ends every process in a job but this one. Any that it misses ends when the job is closed.
func endOthersIn(job windows.Handle) {
	var list struct { // JOBOBJECT_BASIC_PROCESS_ID_LIST
		assigned, listed uint32
		ids              [1024]uintptr
	}
	_ = windows.QueryInformationJobObject(job, windows.JobObjectBasicProcessIdList,
		uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	for _, id := range list.ids[:list.listed] {
		if int(id) == os.Getpid() {
			continue
		}
		if process, err := os.FindProcess(int(id)); err == nil && process.Kill() == nil {
			_, _ = process.Wait()
		}
	}
}
