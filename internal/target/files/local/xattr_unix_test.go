//go:build linux || darwin

package local

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"
)

func TestWhichLostAttributesStopACopy(t *testing.T) {
	for _, c := range []struct {
		name    string
		failure error
		stops   bool
	}{
		{name: resourceFork},
		{name: resourceFork, failure: unix.ENOTSUP, stops: true},
		{name: "com.apple.quarantine", failure: unix.ENOSPC, stops: true},
		{name: "com.apple.metadata:_kMDItemUserTags", failure: unix.ENOTSUP},
		{name: "com.apple.macl", failure: unix.EPERM},
	} {
		if err := checkAttributeLoss(c.name, c.failure); (err != nil) != c.stops || unsupported(err) {
			t.Errorf("%s after %v: got %v", c.name, c.failure, err)
		}
	}
}

func TestAResourceForkThatGrowsIsNotCutShort(t *testing.T) {
	fork := "abc"
	_, err := readSized(func(p []byte) (int, error) {
		defer func() { fork += "def" }()
		if p == nil {
			return len(fork), nil
		}
		return copy(p, fork), nil
	})
	if !errors.Is(err, unix.ERANGE) {
		t.Errorf("got %v", err)
	}
}
