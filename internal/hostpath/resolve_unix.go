//go:build !windows

package hostpath

import "path/filepath"

// Resolve returns the path, through no link, of the item that path leads to.
func Resolve(path string) (string, error) { return filepath.EvalSymlinks(path) }
