package files

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/plan"
	"remit/internal/text"
	"remit/internal/tree"
)

// An unpacking is one extract operation. It first stores each member as a blob. Only if the whole archive could
// be read does it add steps: one for each folder, and then one for each file.
type unpacking struct {
	*drafter
	op           resolvedOperation
	sources      []Source                              // the archive, if it is in a workspace of files
	origin       string                                // otherwise what it is, for a person
	reviewReason string                                // why each of its steps waits for a person, if they do
	mark         []byte                                // the archive's quarantine, if it has one
	denied       func(name string, folder bool) string // see workspace.Workspace.MemberJudge

	met      int             // how many members the operation asks for
	folders  map[string]bool // by name: whether each is private
	files    []plan.Step     // whose Path is the member's name so far
	latest   map[string]int  // the index in files of each name
	repeated []string        // the names that came again
	refused  []refusedMember
	empty    bool // it was read, and has no members at all
	macData  int  // how many members only describe others to a Mac
}

type refusedMember struct {
	name string
	err  error
}

func (d *drafter) expandExtract(ctx context.Context, op resolvedOperation) error {
	if err := checkIsFile(op.place); err != nil {
		return err
	}
	file, source, err := d.openDocument(ctx, op.place.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	u := unpacking{drafter: d, op: op, sources: []Source{source}, denied: d.workspace.MemberJudge(op.place.Path)}
	if u.mark, err = d.quarantineOf(ctx, op.place.Path); err != nil {
		return err
	}
	return u.unpack(ctx, file)
}

// unpack adds the steps that put an archive's members where the operation says.
func (u *unpacking) unpack(ctx context.Context, file *extract.File) error {
	to := u.toward(u.op.Operation)
	folder, err := to.resolve(ctx, u.op.To, tree.FollowLink)
	if err != nil {
		return err
	}
	if folder.Missing == 0 && folder.Info.Kind != tree.Folder {
		return reject(plan.NotAFolder, "%q is not a folder. Choose another destination.", folder.Asked)
	}

	u.folders, u.latest = map[string]bool{}, map[string]int{}
	if err := u.store(ctx, file); err != nil {
		return err
	}
	for _, refused := range u.refused {
		if err := u.recordOutcome(refused.name, refused.err); err != nil {
			return err
		}
	}
	u.noteFolderNamedAsFile(folder)
	return u.addSteps(ctx, to, folder)
}

// noteFolderNamedAsFile warns if the caller seems to have meant the new folder's name for the only file.
func (u *unpacking) noteFolderNamedAsFile(folder tree.Place) {
	if len(u.files) != 1 || folder.Missing == 0 || strings.HasSuffix(u.op.To, "/") {
		return
	}
	name := StepOf(u.files[0]).Path
	if extension := path.Ext(name); extension != "" && strings.EqualFold(extension, path.Ext(folder.Path)) {
		u.addNote("%s makes a folder called %q, with %q in it, since extract always unpacks into a folder. To name "+
			"the file, extract it and then move it in the same plan.", nameOperation(u.op.index), folder.Path, name)
	}
}

// store reads the archive, and stores the members that are wanted.
func (u *unpacking) store(ctx context.Context, file *extract.File) error {
	if file.Kind == document.Office { // its raw parts could not be masked as its text is
		return reject(plan.InvalidOperation, "%q is a document, not an archive. Read it with fs_read.", u.op.Path)
	}
	notes, err := u.documents.WithNamesEncoding(u.op.Encoding).Unpack(ctx, file, u.wants,
		func(member document.Member, content io.Reader) error { return u.storeMember(ctx, member, content) })
	switch {
	case err != nil:
		return rejectUnreadable(u.op.Path, err)
	case u.met == 0 && u.op.Member != "":
		return reject(plan.NoMatch, "%q has no member %q. fs_read lists those that it has.", u.op.Path, u.op.Member)
	case u.met == 0:
		u.empty = true
		return reject(plan.NoMatch, "%q has no members or attachments, so there is nothing to unpack.", u.op.Path)
	}
	for _, note := range notes {
		u.addNote("%s: %s", u.op.Path, note)
	}
	if u.macData > 0 {
		u.addNote("%s left out %s in __MACOSX or named ._*, which only a Mac's own tools understand.",
			nameOperation(u.op.index), text.Count(u.macData, "item"))
	}
	if len(u.repeated) > 0 {
		u.addNote("%s holds %s more than once, such as %s. The last of each is unpacked, as tar would do.",
			u.op.Path, text.Count(len(u.repeated), "name"), text.Escape(u.repeated[0]))
	}
	return nil
}

// wants reports whether a member is a file to store. It notes the folders, and the members that are refused.
func (u *unpacking) wants(member document.Member) bool {
	name := path.Clean(member.Name)
	if _, selected := tree.Within(path.Clean(u.op.Member), name); !selected && u.op.Member != "" {
		return false
	}
	u.met++
	isFolder := member.Type == string(tree.Folder)
	isMacData := strings.HasPrefix(name+"/", "__MACOSX/") || strings.HasPrefix(path.Base(name), "._")
	if isMacData && u.op.Member == "" {
		u.macData++
		return false
	}
	if err := u.checkMember(member, name, isFolder); err != nil {
		u.refused = append(u.refused, refusedMember{name: member.Name, err: err})
		return false
	}
	if isFolder {
		u.folders[name] = member.Private
	}
	return !isFolder
}

// checkMember rejects a member that may not be unpacked anywhere. name is its own, made clean.
func (u *unpacking) checkMember(member document.Member, name string, isFolder bool) error {
	switch why := u.denied(member.Name, isFolder); {
	case !isFolder && member.Type != string(tree.File):
		return reject(plan.InvalidOperation,
			"It is a link, a device or undecodable, and only plain files and folders are unpacked.")
	case member.Unsafe || !fs.ValidPath(name):
		return reject(plan.OutsideWorkspace, "Its name leads out of the folder that it would be unpacked in.")
	case why != "":
		return reject(plan.AccessDenied, "It is off limits: %s. Only the operator can change that.", why)
	case member.Encrypted:
		return reject(plan.InvalidOperation, "It is encrypted. A person can unpack it with its password.")
	}
	return nil
}

// programSignatures are how a script or a compiled program starts.
var programSignatures = format{signatures: []string{"#!", "\x7fELF", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}}

func (u *unpacking) storeMember(ctx context.Context, member document.Member, content io.Reader) error {
	if u.maxSteps >= 0 && len(u.files) == u.maxSteps {
		return u.tooManySteps()
	}
	step := Step{Op: Extract, Path: path.Clean(member.Name), Modified: member.Modified, Sources: u.sources}
	step.Origin = u.origin
	step.requireReview(u.reviewReason)
	step.Private = member.Private
	step.Quarantine = u.mark
	start, err := io.ReadAll(io.LimitReader(content, signatureBytes))
	if err != nil {
		return err
	}
	// Archives made on some disks mark every file as executable.
	step.Executable = member.Executable && programSignatures.fits(start)

	err = u.setBlob(&step, func(w io.Writer) error {
		_, err := u.copyUntilDone(ctx, w, io.MultiReader(bytes.NewReader(start), content))
		return err
	})
	if i, again := u.latest[step.Path]; again {
		u.files[i] = step.Envelope()
		u.repeated = append(u.repeated, step.Path)
		return err
	}
	u.latest[step.Path] = len(u.files)
	u.files = append(u.files, step.Envelope())
	u.progress(len(u.files), "files unpacked")
	return err
}

// addSteps adds the steps that put the stored members in a folder of the workspace to.
func (u *unpacking) addSteps(ctx context.Context, to *drafter, folder tree.Place) error {
	for _, file := range u.files {
		parent := path.Dir(StepOf(file).Path)
		if _, listed := u.folders[parent]; !listed {
			u.folders[parent] = false
		}
	}
	if u.mark != nil {
		addParents(u.folders) // macOS judges an application by the mark on its folder, which an archive need not list
	}
	for _, name := range slices.Sorted(maps.Keys(u.folders)) {
		step := Step{Op: CreateFolder, Path: name, Asked: Extract, Private: u.folders[name], Quarantine: u.mark}
		exists, err := to.putIn(ctx, folder, &step)
		if err == nil && !exists {
			err = to.add(ctx, step)
		}
		if err := u.recordOutcome(name+"/", err); err != nil {
			return err
		}
	}

	for _, file := range u.files {
		step := StepOf(file)
		name := step.Path
		_, err := to.putIn(ctx, folder, &step)
		if err == nil {
			err = to.settleConflict(ctx, &step, u.op.OnConflict)
		}
		if err == nil {
			err = to.showIfReviewed(&step)
		}
		if err == nil {
			err = to.add(ctx, step)
		}
		if err := u.recordOutcome(name, err); err != nil {
			return err
		}
	}
	return nil
}

// putIn turns a step's Path from a member's name into its path beneath folder, and reports whether a folder is
// there. A link on the way is rejected, since it could lead out of that folder.
func (d *drafter) putIn(ctx context.Context, folder tree.Place, step *Step) (isFolder bool, err error) {
	if folder.ViaLink {
		asked := path.Join(folder.Asked, step.Path)
		step.requireReview(d.tree.ReviewReason(asked))
		if err := d.workspace.AdmitByName(asked, step.MakesFolder()); err != nil {
			return false, err
		}
	}
	inner, name := path.Split(path.Join(folder.Path, step.Path))
	parent, err := tree.Resolve(ctx, d.sim, d.tree, "./"+inner, tree.FollowLink)
	if err != nil {
		return false, err
	}
	if parent.ViaLink {
		return false, reject(plan.InvalidOperation, "It would be unpacked through a link. Choose a new folder.")
	}
	step.Workspace, step.Path = d.name, path.Join(parent.Path, name)
	if !step.MakesFolder() {
		return false, nil
	}
	place, err := d.resolveStepPath(ctx, step.Path)
	return place.Info.Kind == tree.Folder, err
}

// showIfReviewed adds a member's text to its step if other programs will run or obey that file.
func (d *drafter) showIfReviewed(step *Step) error {
	isObeyed := step.Executable || step.ReviewReason != "" || d.in(step.Workspace).tree.ReviewReason(step.Path) != ""
	if !isObeyed || step.Blob.Size > d.maxWriteBytes {
		return nil
	}
	file, err := openBlob(d.blobs, step.Blob)
	if err != nil {
		return err
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if text.IsText(content) {
		step.Diff = text.Diff(nil, content, "")
	}
	return err
}

// recordOutcome records err, if any, as the rejection of one member.
func (u *unpacking) recordOutcome(member string, err error) error {
	summary := func() string { return text.Escape("extract " + member + " from " + u.op.place.Asked) }
	return u.recordRejection(u.op.index, summary, err)
}
