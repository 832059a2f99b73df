package cli

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes asks a console to obey escape sequences, and reports whether it will. The classic console prints
// them as text unless it is asked, and refuses if it is set to its legacy mode.
func enableEscapes(console *os.File) bool {
	const wanted = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING
	handle := windows.Handle(console.Fd())
	var mode uint32
	if err := windows.GetConsoleMode(handle, &mode); err != nil {
		return false
	}
	return mode&wanted == wanted || windows.SetConsoleMode(handle, mode|wanted) == nil
}
