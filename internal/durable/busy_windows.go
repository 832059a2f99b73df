package durable

import (
	"errors"
	"time"

	"golang.org/x/sys/windows"
)

// WhileBusy calls do, and again for about a second while it fails as it would if another program had its file open.
// Virus scanners, indexers and sync clients open every new or changed file for a moment.
func WhileBusy(do func() error) error {
	err := do()
	for pause := 2 * time.Millisecond; pause < 600*time.Millisecond && mayBeBusy(err); pause *= 2 {
		time.Sleep(pause)
		err = do()
	}
	return err
}

// mayBeBusy includes a denial, since that is how Windows refuses to replace an open file or to move its folder.
func mayBeBusy(err error) bool {
	return errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}
