package document

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// Kind is what a file's first bytes say that it is.
type Kind string

// The kinds. An Office file is a zip, so only a parser can tell the two for sure.
const (
	Plain   Kind = ""
	PDF     Kind = "pdf"
	Office  Kind = "office" // or OpenDocument or EPUB
	OLE     Kind = "ole"    // an old binary Office file, or an encrypted new one
	Zip     Kind = "zip"
	Tar     Kind = "tar" // or any compressed stream, which may hold one
	Bitmap  Kind = "image"
	Foreign Kind = "foreign" // an archive of a kind that no parser reads
)

// SniffBytes is how much of a file Sniff looks at.
const SniffBytes = 4096

// signatures are what each kind starts with. No text starts like any of them.
var signatures = []struct {
	kind   Kind
	prefix string
}{
	{PDF, "%PDF-"},
	{Zip, "PK\x03\x04"}, {Zip, "PK\x05\x06"},
	{OLE, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"},
	{Tar, "\x1f\x8b\x08"}, {Tar, "\xfd7zXZ\x00"}, {Tar, "\x28\xb5\x2f\xfd"},
	{Bitmap, "\x89PNG\r\n\x1a\n"}, {Bitmap, "\xff\xd8\xff"}, {Bitmap, "II*\x00"}, {Bitmap, "MM\x00*"},
	{Foreign, "7z\xbc\xaf\x27\x1c"}, {Foreign, "Rar!\x1a\x07"},
}

// officeParts are names that come early in a zip that is a document.
var officeParts = []string{"mimetype", "[Content_Types].xml", "_rels/", "docProps/", "word/", "xl/", "ppt/", "customXml/", "content.xml", "META-INF/container.xml"}

// Sniff tells a kind by content, cheaply enough to run on every file of a search.
func Sniff(head []byte) Kind {
	head = head[:min(len(head), SniffBytes)]
	at := func(offset int, s string) bool {
		return len(head) >= offset+len(s) && string(head[offset:offset+len(s)]) == s
	}
	for _, signature := range signatures {
		if !at(0, signature.prefix) {
			continue
		}
		const firstName = 30 // where a zip names its first member
		if signature.kind == Zip && slices.ContainsFunc(officeParts, func(part string) bool { return at(firstName, part) }) {
			return Office
		}
		return signature.kind
	}
	binaryHead := bytes.IndexByte(head[:min(len(head), 512)], 0) >= 0
	switch {
	case at(257, "ustar") && binaryHead, at(0, "BZh") && at(4, "1AY&SY"):
		return Tar
	case at(0, "RIFF") && at(8, "WEBP"), (at(0, "GIF87a") || at(0, "GIF89a")) && bytes.IndexByte(head, 0) >= 0,
		at(0, "BM") && len(head) >= 18 && binary.LittleEndian.Uint32(head[14:]) <= 124:
		return Bitmap
	case at(0, "\xef\xbb\xbf%PDF-"), bytes.HasPrefix(bytes.TrimLeft(head, " \r\n\x00"), []byte("%PDF-")):
		return PDF
	}
	return Plain
}
