// Package durable writes Remit's own files, and other programs' settings, so that they survive a crash or a
// power failure. Package local writes the files in a workspace.
package durable

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Replace writes a file so that a crash leaves either the old content or the new. If path is a symbolic
// link, as into a repository of dotfiles, the link stays and its target is replaced.
func Replace(path string, data []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	folder := filepath.Dir(path)
	stagedPath := filepath.Join(folder, ".remit-"+rand.Text()+".tmp")
	staged, err := os.OpenFile(stagedPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = staged.Write(data)
	if err = errors.Join(err, staged.Sync(), staged.Close()); err == nil {
		err = WhileBusy(func() error { return os.Rename(staged.Name(), path) })
	}
	if err != nil {
		return errors.Join(err, os.Remove(staged.Name()))
	}
	return SyncFolder(folder)
}

// SyncFolder flushes a folder's entries to disk. It does nothing on Windows, which has no call for that.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
