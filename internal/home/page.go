package home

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

// The review page is a process of its own, which takes a lock once it listens.
// So while the lock is held, whatever answers on the page's port is Remit.

// PageCommand is the hidden command that serves the page until it is idle.
const PageCommand = "review-server"

const (
	pageStart = 5 * time.Second
	pagePoll  = 10 * time.Millisecond
)

func (h *Home) pageLock() *flock.Flock { return flock.New(filepath.Join(h.Dir, "review.lock")) }

// PageRunning reports whether a process is serving this home's page.
func (h *Home) PageRunning() bool {
	lock := h.pageLock()
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && err == nil
}

// PagePort returns the page's port. The first call picks a free one from below
// the range that systems hand out, and it stays.
func (h *Home) PagePort() (port int, err error) {
	if site, err := h.Log.Store.Site(); err != nil || site.Port != 0 {
		return site.Port, err
	}
	err = h.Log.Store.Update(store.Durable, func(tx store.Tx) error {
		site, err := tx.Site()
		if port = site.Port; err != nil || port != 0 {
			return err
		}
		for range 20 {
			port = 20_000 + rand.IntN(12_000)
			var listeners []net.Listener
			if listeners, err = listenLocally(port); err == nil {
				return cmp.Or(closeAll(listeners), tx.PlaceSite(port))
			}
		}
		return err
	})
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
	return fault.New(fault.ConfigurationError, "The review page cannot listen on port %d. Stop what is using it, or move the page with `remit review --port N`.", port)
}

// A Page is the right to serve the review page.
type Page struct {
	Port      int
	Listeners []net.Listener
	Release   func() error
}

// ClaimPage listens on the page's port or, if port is not 0, moves the page there.
func (h *Home) ClaimPage(ctx context.Context, port int) (Page, error) {
	usual, err := h.PagePort()
	if err != nil {
		return Page{}, err
	}
	lock := h.pageLock()
	page := Page{Port: cmp.Or(port, usual), Release: lock.Close}
	if page.Listeners, err = listenLocally(page.Port); err != nil {
		return Page{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if _, err = lock.TryLockContext(ctx, pagePoll); err != nil {
		err = fault.New(fault.InvalidArgument, "The review page is running at %s. Stop it before moving it.", passkey.Origin(usual))
	} else if page.Port != usual {
		err = h.Log.Store.Update(store.Durable, func(tx store.Tx) error { return tx.PlaceSite(page.Port) })
	}
	if err != nil {
		return Page{}, errors.Join(err, closeAll(page.Listeners), lock.Close())
	}
	return page, nil
}

// StartPage starts the page's process unless it is running, and returns its origin.
// The process outlives this one.
func (h *Home) StartPage() (string, error) {
	port, err := h.PagePort()
	if err != nil || h.PageRunning() {
		return passkey.Origin(port), err
	}
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	page := exec.Command(program, PageCommand)
	page.Dir, page.Env, page.SysProcAttr = h.Dir, append(os.Environ(), "REMIT_HOME="+h.Dir), detached()
	if err := page.Start(); err != nil {
		return "", err
	}
	ctx, giveUp := context.WithTimeout(context.Background(), pageStart)
	defer giveUp()
	go func() {
		_ = page.Wait()
		time.AfterFunc(10*pagePoll, giveUp) // it may have lost to another that is about to take the lock
	}()
	for !h.PageRunning() {
		select {
		case <-time.After(pagePoll):
		case <-ctx.Done():
			return "", portTaken(port)
		}
	}
	return passkey.Origin(port), nil
}

// ReviewURL returns the address of a proposal's page, which it starts, or "" if
// no passkey is enrolled. The address holds no authority.
func (h *Home) ReviewURL(id string) (string, error) {
	if keys, err := h.Log.Store.Passkeys(); len(keys) == 0 {
		return "", err
	}
	origin, err := h.StartPage()
	if err != nil {
		return "", err
	}
	return origin + "/plans/" + id, nil
}

// Passkeys returns the enrolled keys, and whether the pinned policy requires one.
// A damaged pin may have, so then any key that is enrolled is required.
func (h *Home) Passkeys() (ring passkey.Ring, required bool, err error) {
	if ring, err = passkey.Load(h.Log.Store.Reader); err != nil {
		return ring, true, err
	}
	required, known, err := h.Config.RequiresPasskey()
	return ring, required || !known && len(ring.Keys) > 0, err
}
