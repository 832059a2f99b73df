// Package durable writes Remit's own files, and other programs' settings, as
// though the power will fail. Files in a workspace are package local's.
package durable

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// Replace writes a file so that a crash leaves the old content or the new. A
// link, as into a repository of dotfiles, stays a link.
func Replace(path string, data []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	folder := filepath.Dir(path)
	staged, err := os.OpenFile(filepath.Join(folder, ".remit-"+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = staged.Write(data)
	if err = errors.Join(err, staged.Sync(), staged.Close()); err == nil {
		err = os.Rename(staged.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(staged.Name()))
	}
	return SyncFolder(folder)
}

// SyncFolder makes a folder's names durable, which Windows has no call for.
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
