package pdf

import (
	"slices"
	"sync/atomic"

	"github.com/tetratelabs/wazero/experimental"
)

// memory gives each instance its heap. Unlike wazero's own limit, it remembers a
// refusal, which tells a PDF that is too large from a damaged one.
type memory struct {
	limit     uint64
	exhausted atomic.Bool
}

func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory { return &heap{memory: m} }

type heap struct {
	*memory
	data []byte
}

func (h *heap) Reallocate(size uint64) []byte {
	// wazero has no way to refuse an instance its first memory.
	if size > h.limit && h.data != nil {
		h.exhausted.Store(true)
		return nil
	}
	h.data = slices.Grow(h.data, int(size)-len(h.data))[:size]
	return h.data
}

func (h *heap) Free() { h.data = nil }
