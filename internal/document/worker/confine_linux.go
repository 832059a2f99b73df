package worker

import "github.com/landlock-lsm/go-landlock/landlock"

// confine takes away every file, connection and signal to another process,
// as far as this kernel's Landlock can.
func confine() error { return landlock.V11.BestEffort().Restrict() }
