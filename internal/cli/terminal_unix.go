//go:build unix

package cli

import "os"

// enableEscapes reports whether a terminal obeys escape sequences. On Unix it need not be asked to.
func enableEscapes(*os.File) bool { return true }
