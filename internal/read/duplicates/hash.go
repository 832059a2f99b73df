package duplicates

import (
	"context"
	"crypto/sha256"
	"encoding"
	"hash"
	"io"
	"math"
	"sync"
)

// How far the two stages of hashing read.
const (
	firstBlock = 4 << 10
	wholeFile  = math.MaxInt64
)

type digest = [sha256.Size]byte

// progress is how far the SHA-256 of one version of a file has got.
type progress struct {
	read  int64
	state []byte // the hash after read bytes, while there are more
	head  digest // of the first block
	whole digest // once all is read
}

// orFurther returns p, unless another call has got further.
func (p progress) orFurther(other progress) progress {
	if other.read > p.read {
		return other
	}
	return p
}

// resumable is what package sha256 documents its hashes to be.
type resumable interface {
	hash.Hash
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

const bufferSize = 128 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// extend hashes on from p.read up to limit, in a file of the given size. If ctx ends, it stops early
// with no error, but reads something first.
func (p progress) extend(ctx context.Context, file io.ReaderAt, size, limit int64) (progress, error) {
	sum, _ := sha256.New().(resumable)
	if p.read > 0 {
		if err := sum.UnmarshalBinary(p.state); err != nil {
			return p, err
		}
	}
	buffer, _ := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	for end := min(size, limit); p.read < end; {
		chunk := buffer[:min(bufferSize, end-p.read)]
		if n, err := file.ReadAt(chunk, p.read); n < len(chunk) {
			return p, err
		}
		if p.read == 0 && len(chunk) > firstBlock {
			// This read goes straight past the first block, by which a later scan may compare the file.
			p.head = sha256.Sum256(chunk[:firstBlock])
		}
		sum.Write(chunk)
		p.read += int64(len(chunk))
		if ctx.Err() != nil {
			break
		}
	}
	soFar := digest(sum.Sum(buffer[:0]))
	if p.read <= firstBlock {
		p.head = soFar
	}
	if p.read == size {
		p.whole, p.state = soFar, nil
		return p, nil
	}
	var err error
	p.state, err = sum.MarshalBinary()
	return p, err
}
