//go:build !linux

package worker

// confine has nothing to work with here. The process boundary still holds.
func confine() error { return nil }
