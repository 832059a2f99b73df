package drive

import (
	"crypto/rand"
	"sync"
	"time"
)

const (
	shelfLife = 5 * time.Minute // from when a listing began
	shelfSize = 4
)

// A Shelf keeps the indexes of listings that were cut into pages, so that a
// later page repeats no request. The zero value is empty, and it is safe for
// concurrent use.
type Shelf struct {
	mu   sync.Mutex
	kept map[[2]string]*index // by root and name
}

// put keeps x, in place of any other if need be, and returns its name.
func (s *Shelf) put(root string, x *index) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, kept := range s.kept {
		if kept == x {
			return key[1]
		}
	}
	if s.kept == nil {
		s.kept = map[[2]string]*index{}
	}
	for key := range s.kept {
		if len(s.kept) >= shelfSize {
			delete(s.kept, key)
		}
	}
	key := [2]string{root, rand.Text()[:12]}
	s.kept[key] = x
	time.AfterFunc(shelfLife, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.kept, key)
	})
	return key[1]
}

// take returns the index that is kept under a name, or nil.
func (s *Shelf) take(root, name string) *index {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.kept[[2]string{root, name}]
}
