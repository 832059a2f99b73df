package server

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"remit/internal/fault"
)

// An Endpoint says where a Host listens, and under which names.
type Endpoint struct {
	Address     string // host and port
	Certificate *tls.Certificate
	BehindProxy bool     // which provides TLS
	Hosts       []string // beyond loopback's, the address's and the certificate's
	Rate        int      // requests a second, for each token
}

// Validate refuses an endpoint that would send tokens over a network in the clear.
func (e Endpoint) Validate() error {
	host, _, err := net.SplitHostPort(e.Address)
	switch {
	case err != nil:
		return fault.New(fault.InvalidArgument, "%q is not an address. Give --http a host and a port, as in 127.0.0.1:8080.", e.Address)
	case e.Rate < 1:
		return fault.New(fault.InvalidArgument, "--rate cannot be %d. Give a number of requests a second, from 1.", e.Rate)
	case !isLoopback(host) && e.Certificate == nil && !e.BehindProxy:
		return fault.New(fault.InvalidArgument, "%q can be reached from other machines, so it needs TLS. Give --tls-cert and --tls-key, "+
			"or --behind-proxy if a proxy provides it, or listen on 127.0.0.1.", e.Address)
	}
	return nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

func hostOf(authority string) string { return (&url.URL{Host: authority}).Hostname() }

// check stops a web page from calling, whether from its own origin or by DNS rebinding.
func (e Endpoint) check(r *http.Request) error {
	if !e.answersTo(hostOf(r.Host)) {
		return fault.New(fault.AccessDenied, "This server does not answer to the name %.100q. Its operator can add that with --allow-host.", r.Host)
	}
	for _, from := range r.Header.Values("Origin") {
		if origin, err := url.Parse(from); err != nil || !strings.EqualFold(origin.Host, r.Host) {
			return fault.New(fault.AccessDenied, "Pages of other origins may not call this server. Send no Origin header.")
		}
	}
	return nil
}

func (e Endpoint) answersTo(host string) bool {
	own := hostOf(e.Address)
	_, notNumeric := netip.ParseAddr(host)
	return isLoopback(host) || notNumeric == nil && !isLoopback(own) ||
		host != "" && slices.ContainsFunc(append([]string{own}, e.Hosts...), func(name string) bool { return strings.EqualFold(hostOf(name), host) }) ||
		e.Certificate != nil && e.Certificate.Leaf.VerifyHostname(host) == nil
}
