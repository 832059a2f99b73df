package worker

import (
	"io"
	"sync"
)

const blockBytes = 128 << 10

// A remoteFile is the file of the request at hand, read through the parent. It
// remembers a few blocks, since parsers read in small pieces.
type remoteFile struct {
	child
	mu     sync.Mutex
	blocks [16]block
}

type block struct {
	offset int64
	bytes  []byte
}

func (f *remoteFile) ReadAt(p []byte, offset int64) (n int, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for n < len(p) {
		at := offset + int64(n)
		start := at - at%blockBytes
		held := &f.blocks[at/blockBytes%int64(len(f.blocks))]
		if held.bytes == nil || held.offset != start {
			// Only what will be used at once is worth a longer wait.
			length := min(max(at-start+int64(len(p)-n), blockBytes), maxWant)
			if err := f.out.Encode(toParent{Want: span{start, length}}); err != nil {
				return n, err
			}
			*held = block{start, (<-f.incoming).Bytes}
		}
		if at-start >= int64(len(held.bytes)) {
			return n, io.EOF
		}
		n += copy(p[n:], held.bytes[at-start:])
	}
	return n, nil
}
