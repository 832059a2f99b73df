package emulator

import (
	"cmp"
	"crypto/md5"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"remit/internal/google/discovery"
)

func (s *Server) driveAPI() api {
	const usual = "kind,id,name,mimeType"
	return api{
		Document: discovery.Drive(),
		methods: map[string]func(*call) answer{
			"drive.files.get": s.onItem(s.getFile), "drive.files.export": s.onItem(s.exportFile), "drive.files.list": s.listFiles,
			"drive.files.create": s.createFile, "drive.files.copy": s.onItem(s.copyFile), "drive.files.update": s.onItem(s.updateFile),
			"drive.files.generateIds": s.generateIDs,
		},
		usual: map[string]string{"File": usual, "FileList": "kind,nextPageToken,incompleteSearch,files(" + usual + ")"},
		fail:  problem,
	}
}

func (t *token) sees(item *Item) bool {
	return item != nil && (!item.Hidden || t.has("drive") || t.has("drive.readonly")) && (!item.Unshared || !t.robot)
}

// find returns an item that a call can reach, or nil.
func (s *Server) find(c *call, id string) *Item {
	if id == "root" {
		id = MyDrive
	}
	item := s.items[id]
	aware := c.flag("supportsAllDrives") || c.Method == "drive.files.export" || !strings.HasPrefix(c.Method, "drive.")
	if !c.token.sees(item) || !aware && s.driveOf(item) != "" {
		return nil
	}
	return item
}

func notFound(id string) answer {
	return problem(http.StatusNotFound, "notFound", "File not found: %s.", id)
}

func (s *Server) onItem(serve func(*call, *Item) answer) func(*call) answer {
	return func(c *call) answer {
		if item := s.find(c, c.Params.Get("fileId")); item != nil {
			return serve(c, item)
		}
		return notFound(c.Params.Get("fileId"))
	}
}

const timeFormat = "2006-01-02T15:04:05.000Z"

func (s *Server) describe(item *Item) object {
	file := object{"kind": "drive#file", "id": item.ID, "name": item.Name, "mimeType": item.MimeType,
		"modifiedTime": item.Modified.UTC().Format(timeFormat), "version": strconv.Itoa(item.version),
		"trashed": s.trashed(item), "explicitlyTrashed": item.Trashed, "isAppAuthorized": !item.Hidden,
		"capabilities": object{"canListChildren": item.MimeType == Folder && !item.Limited, "canDownload": !item.Limited, "canEdit": !item.ReadOnly}}
	setIf(file, "driveId", s.driveOf(item))
	if item.Parent != "" {
		file["parents"] = list{item.Parent}
	}
	switch {
	case item.MimeType == Shortcut:
		file["shortcutDetails"] = object{"targetId": item.Target}
	case item.MimeType == Folder:
	case item.isNative():
		file["size"] = "1024"
	default:
		file["size"] = strconv.Itoa(len(item.Content))
		file["md5Checksum"], file["sha256Checksum"] = fmt.Sprintf("%x", md5.Sum(item.Content)), fmt.Sprintf("%x", sha256.Sum256(item.Content))
	}
	return file
}

func (s *Server) getFile(c *call, item *Item) answer {
	switch {
	case c.Params.Get("alt") != "media":
		return ok(s.describe(item))
	case item.isNative():
		return problem(http.StatusForbidden, "fileNotDownloadable", "Only files with binary content can be downloaded.")
	case item.Limited:
		return problem(http.StatusForbidden, "cannotDownloadFile", "This file cannot be downloaded by the user.")
	}
	size, header := len(item.Content), http.Header{"Content-Type": {item.MimeType}}
	first, last := 0, size-1
	if n, _ := fmt.Sscanf(c.http.Header.Get("Range"), "bytes=%d-%d", &first, &last); n == 0 || first < 0 {
		return answer{status: http.StatusOK, bytes: item.Content, header: header}
	}
	if last = min(last, size-1); first > last {
		return problem(http.StatusRequestedRangeNotSatisfiable, "requestedRangeNotSatisfiable", "Request range not satisfiable")
	}
	header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", first, last, size))
	return answer{status: http.StatusPartialContent, bytes: item.Content[first : last+1], header: header}
}

const maxExport = 10 << 20

func (s *Server) exportFile(c *call, item *Item) answer {
	return export(item, c.Params.Get("mimeType"))
}

func export(item *Item, mimeType string) answer {
	switch content, has := item.Exports[mimeType]; {
	case !item.isNative() || item.MimeType == Folder:
		return problem(http.StatusForbidden, "fileNotExportable", "Export only supports Docs Editors files.")
	case !has:
		return problem(http.StatusBadRequest, "badRequest", "The requested conversion is not supported.")
	case len(content) > maxExport:
		return problem(http.StatusForbidden, "exportSizeLimitExceeded", "This file is too large to be exported.")
	default:
		return answer{status: http.StatusOK, bytes: content, header: http.Header{"Content-Type": {mimeType}}}
	}
}

func (s *Server) listFiles(c *call) answer {
	q, err := s.parseQuery(c.Params.Get("q"), restTerms)
	corpora, driveID := c.Params.Get("corpora"), c.Params.Get("driveId")
	allDrives := c.flag("supportsAllDrives") && c.flag("includeItemsFromAllDrives")
	switch {
	case err != nil:
		return problem(http.StatusBadRequest, "invalid", "Invalid Value: %v", err)
	case s.quirks.MaxParents > 0 && q.parents > s.quirks.MaxParents:
		return problem(http.StatusBadRequest, "queryTooComplex", "The query is too complex.")
	case q.fullText && c.Params.Has("orderBy"):
		return problem(http.StatusBadRequest, "badRequest", "Sorting is not supported for queries with fullText terms.")
	case (corpora == "drive") != (driveID != "") || driveID != "" && !allDrives:
		return problem(http.StatusForbidden, "teamDriveIdRequiresTeamDriveCorpora", "driveId goes with corpora=drive and both flags for shared drives.")
	}
	matched := s.matching(c, func(item *Item) bool {
		in := s.driveOf(item)
		return q.test(item) && (in == driveID || driveID == "" && allDrives && (corpora == "allDrives" || q.parents > 0))
	})
	if s.quirks.BlankUnions && q.parents > 1 && !q.names {
		matched = nil
	}
	size, _ := strconv.Atoi(c.Params.Get("pageSize"))
	page, next, valid := s.page(matched, min(cmp.Or(size, 100), 1000), c.Params.Get("pageToken"))
	if !valid {
		return problem(http.StatusBadRequest, "invalid", "Invalid Value: pageToken")
	}
	files := list{}
	for _, item := range page {
		files = append(files, s.describe(item))
	}
	found := object{"kind": "drive#fileList", "incompleteSearch": false, "files": files}
	setIf(found, "nextPageToken", next)
	return ok(found)
}

// matching returns the items that a call can list and that meet a test, in an
// order that means nothing.
func (s *Server) matching(c *call, test func(*Item) bool) (matched []*Item) {
	for _, item := range s.order {
		if parent := s.items[item.Parent]; parent != nil && !parent.Limited && c.token.sees(item) && test(item) {
			matched = append(matched, item)
		}
	}
	slices.SortFunc(matched, func(a, b *Item) int { return strings.Compare(a.ID, b.ID) })
	return matched
}

func (s *Server) page(all []*Item, size int, token string) (page []*Item, next string, valid bool) {
	const format = "~page!%d!%d"
	var number, offset int
	if _, err := fmt.Sscanf(token, format, &number, &offset); token != "" && err != nil || size < 1 || offset < 0 {
		return nil, "", false
	}
	if size = min(size, cmp.Or(s.quirks.PageCap, size)); s.quirks.EmptyPages && number == 1 {
		size = 0
	}
	offset = min(offset, len(all))
	if offset+size < len(all) {
		return all[offset : offset+size], fmt.Sprintf(format, number+1, offset+size), true
	}
	return all[offset:], "", true
}
