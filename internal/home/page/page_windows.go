package page

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// waysToDetach returns the attributes that part a new process from its parent's console and signals, best first.
//
// The process gets a console that has no window. If it had no console at all, Windows would open a window for
// each document worker that it starts.
//
// A client may keep its servers in a job object, and end the whole job when it quits. The first way leaves that
// job. It is refused if the job does not allow that, and the second way then stays in it.
func waysToDetach() []*syscall.SysProcAttr {
	const hidden = windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP
	return []*syscall.SysProcAttr{
		{CreationFlags: hidden | windows.CREATE_BREAKAWAY_FROM_JOB},
		{CreationFlags: hidden},
	}
}
