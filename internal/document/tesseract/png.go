package tesseract

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/klauspost/compress/zlib"
)

// encode returns the page as a PNG file. The program reads its standard input one byte at a time, so the file has to
// be small. Package png would take longer than that saves, since it tries five filters on every row.
func (b bitmap) encode() []byte {
	// Writing to memory cannot fail, and the level is a valid one.
	var rows bytes.Buffer
	compressor, _ := zlib.NewWriterLevel(&rows, zlib.BestSpeed)
	noFilter := []byte{0}
	for row := range slices.Chunk(b.pixels, b.width) {
		_, _ = compressor.Write(noFilter)
		_, _ = compressor.Write(row)
	}
	_ = compressor.Close()

	const eightBitGrey = "\x08\x00\x00\x00\x00" // and not interlaced
	header := binary.BigEndian.AppendUint32(nil, uint32(b.width))
	header = binary.BigEndian.AppendUint32(header, uint32(b.height))
	file := []byte("\x89PNG\r\n\x1a\n")
	file = appendChunk(file, "IHDR", append(header, eightBitGrey...))
	file = appendChunk(file, "IDAT", rows.Bytes())
	return appendChunk(file, "IEND", nil)
}

// appendChunk appends one chunk of a PNG file: its length, type, data and checksum.
func appendChunk(file []byte, chunkType string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, chunkType...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}
