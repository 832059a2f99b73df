//go:build !windows

package durable

// WhileBusy calls do. Only on Windows does another program's open file stand in the way of a change.
func WhileBusy(do func() error) error { return do() }
