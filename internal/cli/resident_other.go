//go:build !linux

package cli

func shedStartup() {}
