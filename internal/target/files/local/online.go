package local

import (
	"context"
	"io/fs"
	"path/filepath"

	"remit/internal/engine"
	"remit/internal/fault"
	"remit/internal/tree"
	"remit/internal/tree/volume"
)

// This file holds what the backend does about folders that a cloud service syncs.

// An onlinePolicy says whether an online-only item may be opened, which leads to its download.
type onlinePolicy bool

const (
	refuseOnline onlinePolicy = false
	allowOnline  onlinePolicy = true
)

func onlineOnlyError(name string) error {
	return &fs.PathError{Op: "open", Path: name, Err: tree.ErrOnlineOnly}
}

func (d *dir) enter(name string) (*dir, error) { return d.openFolder(name, refuseOnline) }

func (d *dir) openFile(name string) (tree.Reader, error) { return d.openRegular(name, refuseOnline) }

// OpenOnline implements tree.Downloader.
func (d *dir) OpenOnline(name string) (tree.Reader, error) { return d.openRegular(name, allowOnline) }

// EnterOnline implements tree.Downloader.
func (d *dir) EnterOnline(name string) (tree.Dir, error) {
	child, err := d.openFolder(name, allowOnline)
	if err != nil {
		return nil, err
	}
	return child, nil
}

func isICloudStub(name string, info tree.Info) bool {
	return info.Kind == tree.File && volume.IsICloudStub(name, info.Size)
}

// SyncRoot implements workspace.Backend.
func (b *backend) SyncRoot(folder string) volume.SyncRoot {
	return volume.FindSyncRoot(filepath.ToSlash(filepath.Join(b.rootPath, tree.UnescapeBytes(folder))), isMarkedSynced)
}

// checkNoPlaceholder fails if an item that is about to be kept as undo data is, or holds, one that is online
// only. A service can take a file off the disk at any time, and that changes neither its size nor its time.
func (b *backend) checkNoPlaceholder(path string, at dirEntry) error {
	if !marksOnlineOnly && b.SyncRoot(path) == (volume.SyncRoot{}) {
		return nil
	}
	beneath := tree.NewCursor(at.dir)
	defer beneath.Release()
	found, err := tree.FindOnlineOnly(context.Background(), beneath, at.name)
	if found != "" {
		// What was found is not named, since it may lie in a denied folder.
		err = fault.New(fault.OnlineOnly,
			"%q is now online only, or holds something that is, so it could not be kept for an undo. "+
				"Choose %s, and propose again.", path, tree.HowToDownload)
	}
	if err != nil {
		return fault.Mark(err, engine.ErrNoEffect)
	}
	return nil
}
