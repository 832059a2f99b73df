package imapconn

import (
	"context"
	"crypto/tls"
	"errors"
	"mime"
	"net"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-imap/v2/imapclient"
	"golang.org/x/net/html/charset"

	"remit/internal/fault"
)

// A Conn is a connection that is logged in, for as long as an Account lends it.
type Conn struct {
	*imapclient.Client
	socket   *watchedSocket
	plain    bool                      // it has no TLS
	stamp    string                    // of the password that it logged in with
	personal *imap.NamespaceDescriptor // nil until the server has been asked
	idle     *time.Timer               // logs out, while the pool holds it
}

// WordDecoder reads the encoded words of a header, in any charset that a browser knows.
var WordDecoder = &mime.WordDecoder{CharsetReader: charset.NewReaderLabel}

// connect opens a connection and logs in.
func (a Account) connect(ctx context.Context, password string) (*Conn, error) {
	conn, err := a.connectAs(ctx, password, &imap.IDData{Name: "Remit"})
	if errors.Is(err, errAtID) && ctx.Err() == nil { // go-imap cannot read an ID that has a NIL, which RFC 2971 allows
		return a.connectAs(ctx, password, nil)
	}
	return conn, err
}

var errAtID = errors.New("the connection ended at ID")

// connectAs is connect for a program that gives an id, or none.
func (a Account) connectAs(ctx context.Context, password string, id *imap.IDData) (*Conn, error) {
	conn, err := a.open(ctx, true)
	if err == nil && conn.wantsStartTLS() {
		conn.abandon() // go-imap starts TLS only on a new connection
		conn, err = a.open(ctx, false)
	}
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, conn.abandon)()
	if err = a.authenticate(ctx, conn, password); err == nil {
		err = conn.introduce(ctx, id)
	}
	if err != nil {
		conn.abandon()
		return nil, err
	}
	return conn, nil
}

// open returns a connection whose server has greeted it. It has verified TLS, unless plainOnLoopback is set and
// it is to an imap:// server on this machine.
func (a Account) open(ctx context.Context, plainOnLoopback bool) (*Conn, error) {
	server := a.workspace.IMAP
	socket, err := (&net.Dialer{Timeout: a.patience.connecting}).DialContext(ctx, "tcp", server.Address())
	if err != nil {
		return nil, explainDial(ctx, server, err)
	}
	conn := &Conn{socket: &watchedSocket{Conn: socket}}
	conn.socket.watch(a.patience.connecting)
	defer context.AfterFunc(ctx, conn.abandon)()

	options := &imapclient.Options{
		TLSConfig:   &tls.Config{ServerName: server.Host},
		WordDecoder: WordDecoder,
	}
	peer, _ := socket.RemoteAddr().(*net.TCPAddr)
	switch {
	case server.ImplicitTLS:
		secured := tls.Client(conn.socket, options.TLSConfig)
		if err = secured.HandshakeContext(ctx); err == nil {
			conn.Client = imapclient.New(secured, options)
		}
	case plainOnLoopback && peer.IP.IsLoopback():
		conn.Client = imapclient.New(conn.socket, options)
		conn.plain = true
	default:
		conn.Client, err = imapclient.NewStartTLS(conn.socket, options)
	}
	if err == nil {
		err = conn.WaitGreeting()
	}
	if err != nil {
		conn.abandon()
		return nil, explainOpening(ctx, server, err)
	}
	return conn, nil
}

// wantsStartTLS reports whether a server on loopback takes no password until TLS is on.
func (c *Conn) wantsStartTLS() bool {
	return c.plain && c.Caps().Has(imap.CapLoginDisabled) && c.Caps().Has(imap.CapStartTLS)
}

// introduce learns what the server offers now that a user has logged in, and names the program. NetEase's servers
// open no mailbox for a program that has sent no ID.
func (c *Conn) introduce(ctx context.Context, id *imap.IDData) error {
	caps, err := c.Capability().Wait()
	if err != nil || id == nil || !caps.Has(imap.CapID) {
		return c.explain(ctx, err)
	}
	if _, err = c.ID(id).Wait(); err == nil || IsRefusal(err) { // a server that refuses it does not need it
		return nil
	}
	return fault.Mark(c.explain(ctx, err), errAtID)
}

// keepToRev1 makes go-imap forget that a server offers IMAP4rev2 beside IMAP4rev1. It would send mailbox names in
// UTF-8, which such a server reads only after ENABLE. Enabling is no remedy, since go-imap goes on escaping each &.
func (c *Conn) keepToRev1() {
	if caps := c.Caps(); caps.Has(imap.CapIMAP4rev2) && caps.Has(imap.CapIMAP4rev1) {
		delete(caps, imap.CapIMAP4rev2) // the map is the client's own
	}
}

// abandon cuts the connection, which fails every command that waits.
func (c *Conn) abandon() {
	c.socket.watch(0)
	_ = c.socket.Close()
}

func (c *Conn) isOpen() bool { return c.State() != imap.ConnStateLogout && !c.socket.wentSilent() }

func (c *Conn) logOut() {
	defer c.abandon()
	c.socket.watch(5 * time.Second)
	_ = c.Logout().Wait() // the server ends the session either way
}

// Examine opens a mailbox for reading, so that nothing can mark a message as seen.
func (c *Conn) Examine(box Mailbox) (*imap.SelectData, error) {
	return c.Select(box.Name, &imap.SelectOptions{ReadOnly: true}).Wait()
}

// IsGmail reports whether the server is Gmail, whose mailboxes are labels: one message may be in several.
func (c *Conn) IsGmail() bool { return c.Caps().Has("X-GM-EXT-1") }
