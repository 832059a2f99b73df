package archive

import (
	"archive/zip"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/unicode/norm"

	"remit/internal/document"
	"remit/internal/fault"
)

// Read returns the regular file called name, and its name as stored. Failing an
// exact match it takes the one name that differs only by a leading "./" or by
// Unicode form. Of members with the same name the last counts, as on unpacking.
func Read(src *io.SectionReader, name string, limits document.Limits) (stored string, content []byte, err error) {
	s := search{name: name, key: canonical(name), limits: limits, budget: limits.InflatedBytes}
	_, err = walk(src, limits, s.visit)
	switch {
	case s.exact && fault.Is(err, fault.LimitExceeded): // what lies beyond the member was not asked for
	case err != nil:
		return "", nil, err
	case s.exact:
	case s.ambiguous:
		return "", nil, fault.New(fault.InvalidArgument, "Several members are spelled like %q. List the archive, and give the name exactly.", name)
	case !s.found && s.holdsOthers:
		return "", nil, isFolder(name)
	case !s.found:
		return "", nil, fault.New(fault.NotFound, "The archive has no member %q. List it to see the names.", name)
	}
	if s.err != nil {
		return "", nil, s.err
	}
	return s.stored, s.content, nil
}

// A search keeps the best match so far, since a stream is passed only once.
type search struct {
	name, key string
	limits    document.Limits
	budget    int64 // what further matches may inflate to

	found, exact, ambiguous bool
	holdsOthers             bool // the name is a folder, which need not be a member itself

	stored  string
	content []byte
	err     error
}

func (s *search) visit(member document.Member, open opener) {
	key := canonical(member.Name)
	switch {
	case key != s.key:
		s.holdsOthers = s.holdsOthers || s.key == "" || strings.HasPrefix(key, s.key+"/")
		return
	case member.Name == s.name:
		s.exact = true
	case s.exact:
		return
	case s.found && member.Name != s.stored:
		s.ambiguous = true
		return
	}
	s.found, s.stored, s.content = true, member.Name, nil
	if s.err = s.refusal(member); s.err == nil {
		s.budget -= member.Size
		s.content, s.err = load(member, open)
	}
}

func canonical(name string) string {
	return norm.NFC.String(strings.TrimSuffix(strings.TrimPrefix(name, "./"), "/"))
}

// refusal says why a member may not be read, going by its header alone.
func (s *search) refusal(member document.Member) error {
	switch {
	case member.Type == directory:
		return isFolder(member.Name)
	case member.Type == symlink, member.Type == hardlink:
		return fault.New(fault.UnsupportedFormat, "The member %q is a link, and links in archives are not followed. Name a regular file.", member.Name)
	case member.Type != file:
		return fault.New(fault.UnsupportedFormat, "The member %q is a device, pipe or the like, with no content. Name a regular file.", member.Name)
	case member.Encrypted:
		return fault.New(fault.Encrypted, "The member %q is protected by a password. Unpack it with the password, and read that copy.", member.Name)
	case member.Size > s.limits.DocumentBytes:
		return fault.New(fault.LimitExceeded, "The member %q has %d bytes, and the most allowed is %d. Unpack it, or raise limits.max_document_bytes.", member.Name, member.Size, s.limits.DocumentBytes)
	case member.Size > s.budget:
		return inflatesTooFar(s.limits)
	}
	return nil
}

func isFolder(name string) error {
	return fault.New(fault.InvalidArgument, "The member %q is a folder. List the archive, and name a file in it.", name)
}

// load reads no more than the member declares, and on to its checksum.
func load(member document.Member, open opener) ([]byte, error) {
	r, err := open()
	if err != nil {
		return nil, damaged(err)
	}
	defer r.Close()
	content, err := io.ReadAll(r)
	switch {
	case errors.Is(err, zip.ErrFormat): // how package zip stops a member that outgrows its header
		return nil, fault.New(fault.LimitExceeded, "The member %q inflates to more than the %d bytes that it declares. The archive is damaged or hostile, so get another copy.", member.Name, member.Size)
	case err != nil:
		return nil, damaged(err)
	}
	return content, nil
}
