package cli

import (
	"fmt"
	"time"

	"remit/internal/google/auth"
	"remit/internal/web"
)

// openBrowser prints an instruction and an address, and opens the address unless BROWSER is none.
func (t *terminal) openBrowser(instruction, url string) {
	t.prompt("%s If no browser opens, go to this address on this machine:\n\n%s\n\n", instruction, url)
	go web.OpenURL(url) //nolint:errcheck // the address is printed too
}

// openWaitingPage sends the person to a page that waits for them until timeout.
func (t *terminal) openWaitingPage(url string, timeout time.Duration) {
	t.openBrowser(fmt.Sprintf("Finish in your browser within %.0f minutes.", timeout.Minutes()), url)
}

// openGooglePage sends the person to one of Google's pages, to sign in or to pick files.
func (t *terminal) openGooglePage(url string) { t.openWaitingPage(url, auth.BrowserTimeout) }
