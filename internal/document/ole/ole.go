// Package ole owns what the readers of OLE compound files share: Word, Excel and PowerPoint files from before
// 2007, and Outlook messages. It opens such a file, reads its streams within limits, tells which program
// made it, and decodes the text and the drawing records that those programs have in common.
package ole

import (
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/richardlehane/mscfb"

	"remit/internal/document"
	"remit/internal/fault"
)

// A Storage is a folder in a compound file, which holds streams and other storages. Names are matched without
// regard to case, and without the control character that starts some of them, as in "\x01CompObj".
// A nil Storage is empty.
type Storage struct {
	src      *io.SectionReader
	limits   document.Limits
	read     *int64 // the bytes read so far from all the file's streams
	class    string // the CLSID of the program that owns it
	names    []string
	streams  map[string]*mscfb.File
	storages map[string]*Storage
}

// Damaged returns the error for a file that cannot be read. What is its kind, such as "Word document".
func Damaged(what string) error {
	return fault.New(fault.UnsupportedFormat,
		"This %s is damaged or incomplete. Get another copy, or repair it in the program that made it.", what)
}

// Encrypted returns the error for a file that needs a password.
func Encrypted() error {
	return fault.New(fault.Encrypted,
		"The document is protected by a password. Open it and save a copy without the password.")
}

const compoundFile = "Office or Outlook file"

// Open returns the root storage of a compound file.
func Open(src *io.SectionReader, limits document.Limits) (*Storage, error) {
	if err := limits.CheckSize(src.Size()); err != nil {
		return nil, err
	}
	file, err := mscfb.New(src)
	if err != nil || len(file.File) == 0 {
		return nil, Damaged(compoundFile)
	}
	root := &Storage{src: src, limits: limits, read: new(int64), class: file.ID()}
	// The entries come with each storage just before its contents.
	parents := []*Storage{root}
	for _, entry := range file.File[1:] {
		depth := len(entry.Path)
		if depth >= len(parents) {
			return nil, Damaged(compoundFile)
		}
		parents = append(parents[:depth+1], parents[depth].add(entry))
	}
	return root, nil
}

// add puts an entry in s, and returns the storage for the entry's own contents.
func (s *Storage) add(entry *mscfb.File) *Storage {
	if s.names == nil {
		s.streams = map[string]*mscfb.File{}
		s.storages = map[string]*Storage{}
	}
	s.names = append(s.names, entry.Name)
	inner := &Storage{src: s.src, limits: s.limits, read: s.read}
	if entry.FileInfo().IsDir() {
		inner.class = entry.ID()
		s.storages[strings.ToLower(entry.Name)] = inner
	} else {
		s.streams[strings.ToLower(entry.Name)] = entry
	}
	return inner
}

// Names returns the names of the streams and storages directly in s, sorted.
func (s *Storage) Names() []string {
	if s == nil {
		return nil
	}
	return slices.Sorted(slices.Values(s.names))
}

// Has reports whether s holds a stream or a storage of that name.
func (s *Storage) Has(name string) bool { return s.entry(name) != nil || s.Storage(name) != nil }

// Storage returns the storage of that name in s, or nil.
func (s *Storage) Storage(name string) *Storage {
	if s == nil {
		return nil
	}
	return s.storages[strings.ToLower(name)]
}

func (s *Storage) entry(name string) *mscfb.File {
	if s == nil {
		return nil
	}
	return s.streams[strings.ToLower(name)]
}

// Size returns the length that a stream claims to have, or 0 if there is none of that name.
func (s *Storage) Size(name string) int64 {
	if entry := s.entry(name); entry != nil {
		return entry.Size
	}
	return 0
}

// Stream returns the content of a stream, or nil if there is none of that name. Streams can be made to
// overlap, so all that is read from one file counts towards Limits.InflatedBytes.
func (s *Storage) Stream(name string) ([]byte, error) {
	entry := s.entry(name)
	if entry == nil || entry.Size == 0 {
		return nil, nil
	}
	if entry.Size > s.src.Size() {
		return nil, Damaged(compoundFile)
	}
	*s.read += entry.Size
	if *s.read > s.limits.InflatedBytes {
		return nil, fault.New(fault.LimitExceeded,
			"The document holds more than %s. Raise limits.max_inflated_bytes to read it.",
			humanize.IBytes(uint64(max(s.limits.InflatedBytes, 0))))
	}
	if _, err := entry.Seek(0, io.SeekStart); err != nil {
		return nil, Damaged(compoundFile)
	}
	// The time that mscfb takes for one read grows with the square of its length.
	const readBytes = 32 << 10
	content := make([]byte, entry.Size)
	for part := range slices.Chunk(content, readBytes) {
		if _, err := io.ReadFull(entry, part); err != nil {
			return nil, Damaged(compoundFile)
		}
	}
	return content, nil
}
