package tree

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"remit/internal/concurrent"
	"remit/internal/fault"
	"remit/internal/tree/volume"
)

// A Dir refuses to open an online-only file and to enter an online-only folder, so that nothing downloads
// one by accident. This file holds the only way past that, which is for an item that a caller has named.

// ErrOnlineOnly means that an item was left unread because its content is not on this computer.
var ErrOnlineOnly = errors.New("it is online only")

// HowToDownload tells a person how to bring an online-only item onto this computer.
const HowToDownload = `"Download Now" in Finder, or "Always keep on this device" in File Explorer`

// A Downloader is a Dir that may hold online-only items. Its methods are Open and Enter without the refusal.
// They, and the first use of what they return, may block for as long as a download takes.
type Downloader interface {
	OpenOnline(name string) (Reader, error)
	EnterOnline(name string) (Dir, error)
}

// OnlineOnlyError returns the ErrOnlineOnly for the item at path, in words for a caller.
func OnlineOnlyError(path string, kind Kind) error {
	problem := "%q is online only, and was not downloaded. Read it with fs_read, or have the person choose %s."
	switch {
	case kind == Folder:
		problem = "%q is an online-only folder, so the names in it are not on this computer. " +
			"List it with fs_list, or have the person choose %s."
	case volume.ICloudStubFor(Name(path)) != "":
		problem = "%q only stands in for a file that is online only, which Remit cannot download. " +
			"Have the person choose %s."
	}
	return fault.Mark(fault.New(fault.OnlineOnly, problem, path, HowToDownload), ErrOnlineOnly)
}

// EnterNamed enters the folder at path, which lies directly in parent. If it is online only, its list of names
// is downloaded, but none of its files.
func EnterNamed(ctx context.Context, parent Dir, path string) (Dir, error) {
	folder, err := parent.Enter(ctx, Name(path))
	if !errors.Is(err, ErrOnlineOnly) {
		return folder, err
	}
	return download(ctx, parent, path, Downloader.EnterOnline, func(folder Dir) error {
		_, err := folder.List(ctx, All)
		return err
	})
}

// openNamed opens the file at path, which lies directly in parent. If it is online only, all of it is
// downloaded first, so that no later read can block.
func openNamed(ctx context.Context, parent Dir, path string) (Reader, error) {
	file, err := parent.Open(ctx, Name(path))
	if !errors.Is(err, ErrOnlineOnly) {
		return file, err
	}
	if volume.ICloudStubFor(Name(path)) != "" {
		return nil, OnlineOnlyError(path, File)
	}
	downloaded, err := download(ctx, parent, path, Downloader.OpenOnline, func(file Reader) error {
		return readThrough(ctx, file)
	})
	if err != nil {
		return nil, err
	}
	// Opening it again gives its Info as the download left it. Some services never clear the mark.
	if file, err = parent.Open(ctx, Name(path)); errors.Is(err, ErrOnlineOnly) {
		return downloaded, nil
	}
	_ = downloaded.Close() // it was only read
	return file, err
}

// readThrough reads a file to its end without moving its offset.
func readThrough(ctx context.Context, file Reader) error {
	buffer := make([]byte, 1<<20)
	for offset := int64(0); ctx.Err() == nil; offset += int64(len(buffer)) {
		if _, err := file.ReadAt(buffer, offset); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// download opens an item and has fetch use it. The system cannot be made to give up on either, so they run on
// another goroutine, which is left to finish by itself if ctx ends first.
func download[T io.Closer](
	ctx context.Context, parent Dir, path string, open func(Downloader, string) (T, error), fetch func(T) error,
) (none T, err error) {
	if err := ctx.Err(); err != nil {
		return none, err
	}
	own, err := parent.Enter(ctx, ".") // the caller may close parent while the goroutine runs
	if err != nil {
		return none, err
	}
	var item T
	finished := make(chan func() error)
	go func() {
		defer own.Close()
		var err error
		outcome := concurrent.Catch(func() error {
			item, err = openAndFetch(own, Name(path), open, fetch)
			return err
		})
		select {
		case finished <- outcome:
		case <-ctx.Done():
			if any(item) != nil {
				_ = item.Close() // it was only read
			}
		}
	}()

	select {
	case outcome := <-finished:
		if err := outcome(); err != nil {
			return none, downloadError(ctx, path, err)
		}
		return item, nil
	case <-ctx.Done():
		return none, downloadError(ctx, path, ctx.Err())
	}
}

func openAndFetch[T io.Closer](
	parent Dir, name string, open func(Downloader, string) (T, error), fetch func(T) error,
) (none T, err error) {
	downloader, ok := parent.(Downloader)
	if !ok {
		return none, errors.ErrUnsupported
	}
	item, err := open(downloader, name)
	if err != nil {
		return none, err
	}
	if err := fetch(item); err != nil {
		_ = item.Close() // it was only read
		return none, err
	}
	return item, nil
}

// downloadError explains why the item at path was not downloaded.
func downloadError(ctx context.Context, path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, ErrWrongKind):
		return err
	case ctx.Err() != nil:
		return fault.Mark(fault.New(fault.Timeout,
			"%q is online only, and its download did not finish in time. It may still be going, so try again later, "+
				"or have the person choose %s.", path, HowToDownload), ctx.Err())
	}
	return fault.New(fault.OnlineOnly,
		"%q is online only, and could not be downloaded: %v. Have the person check the network and the sync app, "+
			"and choose %s.", path, fault.Cause(err), HowToDownload)
}

// FindOnlineOnly returns the path of an online-only item that is at path or beneath it, or "". It downloads
// nothing, and passes over what has gone or may not be looked at.
func FindOnlineOnly(ctx context.Context, src Source, path string) (string, error) {
	info, err := src.Stat(ctx, path)
	if err == nil && info.OnlineOnly {
		return path, nil
	}
	var entries []Entry
	if err == nil && info.Kind == Folder {
		entries, err = src.List(ctx, path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return "", err
	}
	for _, entry := range entries {
		if found, err := FindOnlineOnly(ctx, src, Join(path, entry.Name)); found != "" || err != nil {
			return found, err
		}
	}
	return "", ctx.Err()
}
