package cli

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// shedStartup unmaps the pages of this program's file that starting it touched.
// Most belong to libraries' initialisers, and a server that idles all day would
// otherwise hold them as its own. The kernel maps back those that are needed.
func shedStartup() {
	program, _ := os.Executable()
	mappings, _ := os.ReadFile("/proc/self/smaps") // without either, nothing matches
	var start, end uintptr
	for line := range strings.Lines(string(mappings)) {
		var mode string
		if strings.HasSuffix(line, " "+program+"\n") {
			if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &mode); err != nil || strings.Contains(mode, "w") {
				start, end = 0, 0
			}
		} else if written, found := strings.CutPrefix(line, "Anonymous:"); found {
			// A page that a loader or a debugger has written would lose its content.
			if start < end && strings.TrimSpace(written) == "0 kB" {
				_, _, _ = unix.Syscall(unix.SYS_MADVISE, start, end-start, unix.MADV_DONTNEED) // it is only advice
			}
			start, end = 0, 0
		}
	}
}
