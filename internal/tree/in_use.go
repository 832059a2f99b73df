package tree

import (
	"errors"
	"io/fs"

	"remit/internal/fault"
)

// ErrInUse means that another program has a file open, and lets no other open it. It counts as fs.ErrPermission.
var ErrInUse = fault.Mark(errors.New("another program has it open"), fs.ErrPermission)
