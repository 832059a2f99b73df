package archive

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"remit/internal/fault"
)

// maxWindow bounds the history that a decoder keeps. It admits the strongest
// presets of both xz and zstd.
const maxWindow = 128 << 20

// A codec is a way to compress a stream.
type codec struct {
	name, format, magic string
	open                func(*io.SectionReader) (io.ReadCloser, error)
	padding             error // how the decoder reports the filler that some tars put after the stream
}

func codecFor(head []byte) (codec, bool) {
	for _, c := range []codec{
		{"gzip", "tar.gz", "\x1f\x8b", openGzip, gzip.ErrHeader},
		{"bzip2", "tar.bz2", "BZh", openBzip2, bzip2.StructuralError("bad magic value in continuation file")},
		{"xz", "tar.xz", xzMagic, openXZ, nil},
		{"zstd", "tar.zst", "\x28\xb5\x2f\xfd", openZstd, zstd.ErrMagicMismatch},
	} {
		if bytes.HasPrefix(head, []byte(c.magic)) {
			return c, true
		}
	}
	return codec{}, false
}

func buffered(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, 64<<10) }

func openGzip(src *io.SectionReader) (io.ReadCloser, error) { return gzip.NewReader(buffered(src)) }

func openBzip2(src *io.SectionReader) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(buffered(src))), nil
}

func openZstd(src *io.SectionReader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(buffered(src), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxWindow))
	if err != nil {
		return nil, err
	}
	return zstdReader{decoder.IOReadCloser()}, nil
}

// A zstdReader tells too large a window from damage.
type zstdReader struct{ io.ReadCloser }

func (z zstdReader) Read(p []byte) (int, error) {
	n, err := z.ReadCloser.Read(p)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = windowTooLarge()
	}
	return n, err
}

func windowTooLarge() error {
	return fault.New(fault.LimitExceeded, "The archive needs more than %d MB of memory to decompress. Unpack it, and read what it holds.", maxWindow>>20)
}
