//go:build unix

package page

import "syscall"

// waysToDetach returns the attributes that part a new process from its parent's terminal and signals.
func waysToDetach() []*syscall.SysProcAttr { return []*syscall.SysProcAttr{{Setsid: true}} }
