package pdf

import (
	"slices"

	"github.com/tetratelabs/wazero/experimental"
)

// memory is the heap of the current instance. Unlike wazero's own limit, it
// remembers a refusal, which tells a PDF that is too large from a damaged one.
type memory struct {
	limit     uint64
	data      []byte
	exhausted bool
}

func (m *memory) Allocate(_, _ uint64) experimental.LinearMemory {
	m.data, m.exhausted = nil, false
	return m
}

func (m *memory) Reallocate(size uint64) []byte {
	// wazero has no way to refuse an instance its first memory.
	if size > m.limit && m.data != nil {
		m.exhausted = true
		return nil
	}
	m.data = slices.Grow(m.data, int(size)-len(m.data))[:size]
	return m.data
}

func (m *memory) Free() { m.data = nil }
