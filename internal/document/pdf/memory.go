package pdf

import (
	"slices"
	"sync/atomic"

	"github.com/tetratelabs/wazero/experimental"
)

// A heapAllocator gives each WebAssembly instance its heap, up to a limit. Unlike wazero's own limit, it
// records that it has refused, which tells a PDF that is too large from a damaged one.
type heapAllocator struct {
	limit     uint64
	exhausted atomic.Bool
	// spare is the memory of an instance that has ended, filled with zeros, or nil. Each page of a scan is drawn by a
	// new instance, which would otherwise grow a heap again by copying it several times.
	spare atomic.Pointer[[]byte]
}

func (m *heapAllocator) Allocate(_, _ uint64) experimental.LinearMemory {
	return &heap{heapAllocator: m}
}

// A heap is the linear memory of one instance.
type heap struct {
	*heapAllocator
	data []byte
}

func (h *heap) Reallocate(size uint64) []byte {
	// wazero has no way to refuse an instance its first memory.
	if size > h.limit && h.data != nil {
		h.exhausted.Store(true)
		return nil
	}
	if h.data == nil {
		if spare := h.spare.Swap(nil); spare != nil {
			h.data = *spare
		}
	}
	h.data = slices.Grow(h.data, int(size)-len(h.data))[:size]
	return h.data
}

// Free keeps the memory for the next instance, unless it is large. It wipes it, so that no document can see another.
func (h *heap) Free() {
	if h.data != nil && uint64(cap(h.data)) <= h.limit/4 {
		clear(h.data) // a heap never shrinks, so nothing beyond its length has been written
		h.spare.Store(new(h.data[:0]))
	}
	h.data = nil
}
