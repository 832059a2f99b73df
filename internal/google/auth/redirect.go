package auth

import (
	"context"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"remit/internal/fault"
)

// Patience is how long a person has to finish in the browser.
const Patience = 5 * time.Minute

// awaitRedirect listens on a loopback port of the system's choice, gives its
// address to listening, and returns the query of the first request that knows
// state. Any other is turned away, and the wait goes on.
func awaitRedirect(ctx context.Context, state string, listening func(address string)) (url.Values, error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fault.New(fault.Internal, "Remit cannot listen for the browser's answer: %v. Check that a firewall lets it use 127.0.0.1.", err)
	}
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		if subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(state)) == 0 {
			http.Error(w, "This is not the answer that Remit is waiting for. Use the address that it printed.", http.StatusBadRequest)
			return
		}
		// The page is sent whole before the wait ends, which closes the server.
		const page = "Remit has Google's answer. Close this tab, and go back to the terminal.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(page)))
		fmt.Fprint(w, page)
		_ = http.NewResponseController(w).Flush() // the answer counts even if the browser has gone
		select {
		case answers <- query:
		default:
		}
	})}
	go server.Serve(listener) //nolint:errcheck // it returns when it is closed
	defer server.Close()

	listening("http://" + listener.Addr().String() + "/")
	select {
	case answer := <-answers:
		return answer, nil
	case <-ctx.Done():
		return nil, fault.New(fault.Timeout, "The browser's answer did not come, so nothing has changed. Run the command again, and use a browser on this machine.")
	}
}
