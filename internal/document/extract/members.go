package extract

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"remit/internal/document"
	"remit/internal/document/worker"
	"remit/internal/fault"
	"remit/internal/tree"
)

// A Guard returns why the member with a given name is denied, or "".
type Guard func(name string, folder bool) string

// admit returns the error for a file whose name is denied, or nil.
func (denied Guard) admit(name string) error {
	if why := denied(name, false); why != "" {
		return fault.New(fault.AccessDenied,
			"The member %q is off limits: %s. Go on without it; only the operator can change that.", name, why)
	}
	return nil
}

// memberSeparator comes between the name of a file and the name of a member inside it.
const memberSeparator = "!/"

// maxNesting is how deep a member may lie, as a PDF in a forwarded mail in a zip lies three deep.
const maxNesting = 8

// JoinMember returns the name of a member of outer. Either may be empty.
func JoinMember(outer, member string) string {
	if outer == "" || member == "" {
		return outer + member
	}
	return outer + memberSeparator + member
}

// Member opens a file of an archive, or an attachment, in memory. The name may lead on through that
// file, as "mail.eml!/invoice.pdf" does.
func (r Reader) Member(ctx context.Context, f *File, name string, denied Guard) (*File, error) {
	member, err := r.directMember(ctx, f, name, denied)
	outerName, rest, nested := strings.Cut(name, memberSeparator)
	if !nested || !fault.Is(err, fault.NotFound) {
		return member, err
	}
	outer, err := r.directMember(ctx, f, outerName, denied)
	if err != nil {
		return nil, err
	}
	defer outer.Close()
	return r.Member(ctx, outer, rest, denied)
}

// directMember opens the member of f that has the whole of name.
func (r Reader) directMember(ctx context.Context, f *File, name string, denied Guard) (*File, error) {
	wanted := document.Attachment{Name: name}
	switch {
	case f.Kind == document.Mbox:
		attachments, err := r.Attachments(ctx, f)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(attachments, func(a document.Attachment) bool { return a.Name == name })
		if i < 0 {
			return nil, fault.New(fault.NotFound, "It has no attachment %q. Its text view lists them.", name)
		}
		wanted = attachments[i]
	case !f.Kind.IsArchive() && f.Kind != document.Mail && f.Kind != document.PDF && f.Kind != document.OLE:
		return nil, cmp.Or(denied.admit(name), wrongKind("an archive, a mail or a PDF, so it has no members"))
	}
	return r.Attachment(ctx, f, wanted, denied)
}

// Attachment opens one of the attachments that a document's outline lists, in memory. It also serves
// for an archive's member.
func (r Reader) Attachment(ctx context.Context, f *File, wanted document.Attachment, denied Guard) (*File, error) {
	if err := denied.admit(wanted.Name); err != nil {
		return nil, err
	}
	if f.depth == maxNesting {
		return nil, fault.New(fault.LimitExceeded,
			"The member %q lies inside more than %d files. Unpack it, and read that copy.", wanted.Name, maxNesting)
	}
	result, err := r.doWithin(ctx, f, wanted.Within, worker.Request{
		Op:      worker.ReadMember,
		Member:  wanted.Name,
		Options: document.Options{Encoding: r.namesEncoding},
	})
	if err == nil {
		err = denied.admit(result.Name) // the stored name may be spelled differently from the one asked for
	}
	if err != nil {
		return nil, err
	}
	if f.Kind == document.Office && document.Sniff(result.Content) != document.Bitmap {
		const refusal = "It holds a private key, which cannot be masked in its raw parts. Read it without member."
		if err := r.refuseIfKey(ctx, f, refusal); err != nil {
			return nil, err
		}
	}

	// The member's version is derived from its archive's, since it changes only when the archive does.
	info := f.Info()
	info.ID = fmt.Sprintf("%s %d %q %q", info.ID, info.Size, result.Name, r.namesEncoding)
	info.Size = int64(len(result.Content))
	member, err := NewFile(tree.InMemory(result.Content, info), result.Name)
	if err == nil {
		member.depth = f.depth + 1
	}
	return member, err
}

// Attachments lists the files that a mail or a PDF carries.
func (r Reader) Attachments(ctx context.Context, f *File) ([]document.Attachment, error) {
	t, err := r.WithoutOCR().Text(ctx, f, document.Options{})
	if err != nil {
		return nil, err
	}
	defer t.Close()
	return t.Attachments, nil
}
