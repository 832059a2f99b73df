// Package page finds and starts the process that serves the review page. That process takes a
// lock once it listens. So while the lock is held, whatever answers on the page's port is Remit.
// This package serves nothing itself, so the assistant's side may use it.
package page

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"remit/internal/fault"
	"remit/internal/passkey"
	"remit/internal/store"
)

// A Process is one home's review page, whether or not it is running.
type Process struct {
	Home  string // Remit's folder
	Store *store.Store
}

// Command is the hidden command that serves the page until it is idle.
const Command = "review-server"

const (
	startTimeout = 5 * time.Second
	lockPoll     = 10 * time.Millisecond
)

// lockFile returns the lock that the page's process holds for as long as it listens.
func (p Process) lockFile() *flock.Flock { return flock.New(filepath.Join(p.Home, "review.lock")) }

// Running reports whether a process is serving this home's page.
func (p Process) Running() bool {
	lock := p.lockFile()
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && err == nil
}

// Port returns the page's port. The first call picks a free one and stores it, so the page's
// address stays the same.
func (p Process) Port() (port int, err error) {
	if site, err := p.Store.Site(); err != nil || site.Port != 0 {
		return site.Port, err
	}
	err = p.Store.Update(store.Durable, func(tx store.Tx) error {
		site, err := tx.Site()
		port = site.Port
		if err != nil || port != 0 { // another process may have picked one meanwhile
			return err
		}
		port, err = freePort()
		if err != nil {
			return err
		}
		return tx.SetSitePort(port)
	})
	return port, err
}

// freePort returns a random port that is free now. It is below the range from which systems
// assign ports of their own accord, so it is likely to stay free.
func freePort() (port int, err error) {
	for range 20 {
		port = 20_000 + rand.IntN(12_000)
		var listeners []net.Listener
		listeners, err = listenLocally(port)
		if err == nil {
			return port, closeAll(listeners)
		}
	}
	return port, err
}

// listenLocally takes a port on both addresses that localhost may stand for, so
// that no other program can answer on one of them.
func listenLocally(port int) ([]net.Listener, error) {
	hosts := []string{"127.0.0.1"}
	if probe, err := net.Listen("tcp", "[::1]:0"); err == nil && probe.Close() == nil {
		hosts = append(hosts, "::1")
	}
	var listeners []net.Listener
	for _, host := range hosts {
		listener, err := net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
		if err != nil {
			return nil, errors.Join(portTaken(port), closeAll(listeners))
		}
		listeners = append(listeners, listener)
	}
	return listeners, nil
}

func closeAll(listeners []net.Listener) (err error) {
	for _, listener := range listeners {
		err = errors.Join(err, listener.Close())
	}
	return err
}

func portTaken(port int) error {
	return fault.New(fault.ConfigurationError, "The review page cannot listen on port %d. "+
		"Stop what is using it, or move the page with `remit review --port N`.", port)
}

// A Claim is what a process needs to serve the page: its listeners and its lock.
type Claim struct {
	Port      int
	Listeners []net.Listener
	Release   func() error // gives up the lock
}

// Claim listens on the page's port and takes its lock. If port is not 0, it moves the page there.
func (p Process) Claim(ctx context.Context, port int) (Claim, error) {
	storedPort, err := p.Port()
	if err != nil {
		return Claim{}, err
	}
	port = cmp.Or(port, storedPort)
	listeners, err := listenLocally(port)
	if err != nil {
		return Claim{}, err
	}

	lock := p.lockFile()
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if _, err = lock.TryLockContext(ctx, lockPoll); err != nil {
		err = fault.New(fault.InvalidArgument,
			"The review page is running at %s. Stop it before moving it.", passkey.Origin(storedPort))
	} else if port != storedPort {
		err = p.Store.Update(store.Durable, func(tx store.Tx) error { return tx.SetSitePort(port) })
	}
	if err != nil {
		return Claim{}, errors.Join(err, closeAll(listeners), lock.Close())
	}
	return Claim{Port: port, Listeners: listeners, Release: lock.Close}, nil
}

// Start starts the page's process unless it is running, and returns its origin.
// The process outlives this one.
func (p Process) Start() (string, error) {
	port, err := p.Port()
	if err != nil || p.Running() {
		return passkey.Origin(port), err
	}
	server, err := p.startDetached()
	if err != nil {
		return "", err
	}

	ctx, giveUp := context.WithTimeout(context.Background(), startTimeout)
	defer giveUp()
	go func() {
		_ = server.Wait()
		// It may have exited because another process got the port, so give that one time to take the lock.
		time.AfterFunc(10*lockPoll, giveUp)
	}()
	for !p.Running() {
		select {
		case <-time.After(lockPoll):
		case <-ctx.Done():
			return "", portTaken(port)
		}
	}
	return passkey.Origin(port), nil
}

// startDetached starts the page's process, in the first way that the system allows.
func (p Process) startDetached() (server *exec.Cmd, err error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	for _, attributes := range waysToDetach() {
		server = exec.Command(program, Command)
		server.Dir = p.Home
		server.Env = append(os.Environ(), "REMIT_HOME="+p.Home)
		server.SysProcAttr = attributes
		if err = server.Start(); err == nil {
			return server, nil
		}
	}
	return nil, err
}
