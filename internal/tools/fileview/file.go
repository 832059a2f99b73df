// Package fileview opens a file for a tool, presents it as a page of text or as an image, and records
// in the audit entry that it was read. It reaches files only through a workspace, and leaves all
// parsing to the confined worker.
package fileview

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/tools"
	"remit/internal/tree"
	"remit/internal/workspace"
)

// Args are the arguments of a tool that opens one file. Embed them in the tool's arguments.
type Args struct {
	tools.WorkspaceArg
	Path string `json:"path" required:"true"`
	// Member is accepted by every such tool. One that publishes it declares a field of its own, which hides this one.
	Member string `json:"member" alias:"true"`
}

// A File is an open file that a tool was asked about.
type File struct {
	*extract.File
	Path        string         // as it was asked for
	Documents   extract.Reader // parses it, under the policy's limits
	MemberGuard extract.Guard  // applies the deny rules to its members, if it is an archive

	remoteID     string // empty for a local file
	itemID       string // remoteID, if a caller may name the file by it
	resolvedPath string // with every link followed
	member       string // its name inside the file at resolvedPath, if it is a member
	prefersText  bool   // with no view named, it is decoded even if its own bytes are text
}

// Open opens the file at path under the workspace's rules, and downloads it if it is online only. "FILE!/NAME" is a
// member of an archive, or an attachment. The caller closes it.
func Open(
	ctx context.Context, call *tools.Call, documents *extract.Service, w *workspace.Workspace, path string,
) (File, error) {
	return OpenInside(ctx, call, documents, w, path, "")
}

// OpenInside is Open for a member of the file at path, or for that file itself if member is "".
func OpenInside(
	ctx context.Context, call *tools.Call, documents *extract.Service, w *workspace.Workspace, path, member string,
) (File, error) {
	path, inPath := splitMember(ctx, w, path)
	member = extract.JoinMember(inPath, member)
	outer, err := download(ctx, call, documents, w, path)
	if err != nil || member == "" {
		return outer, err
	}
	defer outer.Close()
	inner, err := OpenMember(ctx, call, outer, member)
	inner.Path = extract.JoinMember(outer.Path, member)
	return inner, outer.NameInError(err)
}

// splitMember splits "FILE!/NAME" into its two parts. A folder whose name really ends in "!" stays in the path.
func splitMember(ctx context.Context, w *workspace.Workspace, path string) (file, member string) {
	for i := range path {
		file = path[:i]
		member, found := strings.CutPrefix(path[i:], "!/")
		if !found || file == "" {
			continue
		}
		if w.Features().Messages && strings.HasSuffix(file, ".eml") { // which saves asking the server
			return file, member
		}
		if _, err := w.Stat(ctx, file+"!"); fault.Is(err, fault.NotFound) {
			return file, member
		}
	}
	return path, ""
}

func download(
	ctx context.Context, call *tools.Call, documents *extract.Service, w *workspace.Workspace, path string,
) (File, error) {
	reader, place, err := w.Download(ctx, path)
	if err != nil {
		return File{}, err
	}
	return newFile(call, documents, w, reader, place)
}

// OpenFound is Open for a file that a walk found and the caller did not name. It refuses one that is online only.
func OpenFound(
	ctx context.Context, call *tools.Call, documents *extract.Service, w *workspace.Workspace, path string,
) (File, error) {
	reader, place, err := w.Open(ctx, path)
	if err != nil {
		return File{}, err
	}
	return newFile(call, documents, w, reader, place)
}

func newFile(
	call *tools.Call, documents *extract.Service, w *workspace.Workspace, reader tree.Reader, place tree.Place,
) (File, error) {
	file, err := extract.NewFile(reader, place.Path)
	return File{
		File:         file,
		Path:         place.Asked,
		remoteID:     place.Info.RemoteID(),
		itemID:       tools.ItemID(w, place.Info),
		resolvedPath: place.Path,
		prefersText:  w.Features().Messages,
		Documents:    documents.WithLimits(call.Limits()),
		MemberGuard:  w.MemberJudge(place.Path),
	}, err
}

// NameInError adds the file's path to an error from a parser, which does not know the path.
func (f File) NameInError(err error) error {
	if coded, ok := errors.AsType[*fault.Error](err); ok && !strings.Contains(coded.Message, strconv.Quote(f.Path)) {
		return fault.New(coded.Code, "%q: %s", f.Path, coded.Message)
	}
	return err
}

// OpenMember opens a member of the archive f, to be used as any file is, and records the attempt in
// the audit entry.
func OpenMember(ctx context.Context, call *tools.Call, f File, name string) (File, error) {
	inner, err := f.Documents.Member(ctx, f.File, name, f.MemberGuard)
	f.File = inner
	f.member = extract.JoinMember(f.member, name)
	recordMember(call, f, err)
	return f, err
}

func (a Args) file() Args { return a }

// Handler makes the handler of a tool that acts on one file. It opens the workspace and the file,
// records the file in the audit entry, and calls handle.
func Handler[ToolArgs interface{ file() Args }, Result any](
	documents *extract.Service, handle func(context.Context, *tools.Call, File, ToolArgs) (Result, error),
) func(context.Context, *tools.Call, ToolArgs) (Result, error) {
	return func(ctx context.Context, call *tools.Call, args ToolArgs) (none Result, err error) {
		w, err := call.Open(ctx, args.file().Workspace, args.file().Path, tools.ForReading)
		if err != nil {
			return none, err
		}
		f, err := OpenInside(ctx, call, documents, w, args.file().Path, args.file().Member)
		if err != nil {
			return none, err
		}
		defer f.Close()
		Record(call, f)
		result, err := handle(ctx, call, f, args)
		return result, f.NameInError(err)
	}
}
