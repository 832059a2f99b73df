package emulator

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"remit/internal/google/discovery"
)

var hostedTerms = dialect{"title": "name", "mimeType": "mimeType", "fullText": "fullText", "trashed": "trashed",
	"modifiedTime": "modifiedTime", "parentId": "parentId"}

func (s *Server) driveTools() map[string]tool {
	onFile := func(serve func(*call, *Item) answer) func(*call, object) answer {
		return func(c *call, _ object) answer { return s.onItem(serve)(c) }
	}
	return map[string]tool{
		"search_files":          {"query pageSize pageToken orderBy excludeContentSnippets", false, s.searchFiles},
		"get_file_metadata":     {"fileId* excludeContentSnippets", false, onFile(func(_ *call, item *Item) answer { return ok(s.hostedFile(item)) })},
		"download_file_content": {"fileId* exportMimeType", false, onFile(downloadContent)},
		"create_file":           {"title* parentId contentMimeType textContent base64Content disableConversionToGoogleType", true, s.createHosted},
		"copy_file": {"fileId* title parentId", true, onFile(func(c *call, item *Item) answer {
			return s.asHosted(s.duplicate(c, item, metadataOf(c)))
		})},
		"update_file": {"fileId* title parentId etag", true, onFile(func(c *call, item *Item) answer {
			if c.Params.Has("etag") && c.Params.Get("etag") != etagOf(item) {
				return sheetsProblem(http.StatusPreconditionFailed, "", "Precondition check failed.")
			}
			return s.asHosted(s.change(c, item, c.Params.Get("parentId"), metadata{Name: c.Params.Get("title")}))
		})},
	}
}

func etagOf(item *Item) string { return fmt.Sprintf(`"%d"`, item.version) }

func metadataOf(c *call) metadata {
	return metadata{Name: c.Params.Get("title"), Parents: c.Params["parentId"]}
}

// hostedFile has no checksum, and a field that no client knows.
func (s *Server) hostedFile(item *Item) object {
	rest := s.describe(item)
	file := object{"id": item.ID, "title": item.Name, "mimeType": item.MimeType, "etag": etagOf(item), "modifiedTime": rest["modifiedTime"], "addedLater": list{1}}
	setIf(file, "parentId", item.Parent)
	setIf(file, "sharedDriveId", s.driveOf(item))
	setIf(file, "trashed", s.trashed(item))
	return with(with(file, "fileSize", rest["size"]), "shortcutDetails", rest["shortcutDetails"])
}

func (s *Server) asHosted(a answer) answer {
	if a.failed() {
		return a
	}
	return ok(s.hostedFile(s.items[fmt.Sprint(a.json["id"])]))
}

func (s *Server) searchFiles(c *call, args object) answer {
	q, err := s.parseQuery(c.Params.Get("query"), hostedTerms)
	if err != nil || s.quirks.MaxParents > 0 && q.parents > s.quirks.MaxParents {
		return problem(http.StatusBadRequest, "", "Invalid query: %v", err)
	}
	matched := s.matching(c, q.test)
	page, next, valid := s.page(matched, min(cmp.Or(as[int](args["pageSize"]), 10), 1000), c.Params.Get("pageToken"))
	if !valid {
		return problem(http.StatusBadRequest, "", "Invalid page token")
	}
	found := object{}
	for i := 1; s.quirks.RepeatItems && len(page) > 0 && i < len(matched); i++ {
		if matched[i] == page[0] {
			extend(found, "files", s.hostedFile(matched[i-1]))
		}
	}
	for _, item := range page {
		extend(found, "files", s.hostedFile(item))
	}
	setIf(found, "nextPageToken", next)
	return ok(found)
}

func downloadContent(c *call, item *Item) answer {
	content := item.Content
	if item.isNative() {
		exported := export(item, c.Params.Get("exportMimeType"))
		if content = exported.bytes; exported.failed() {
			return exported
		}
	}
	if len(content) > maxExport {
		return problem(http.StatusForbidden, "", "The file is too large to download.")
	}
	return ok(object{"id": item.ID, "title": item.Name, "mimeType": item.MimeType, "content": content})
}

func (s *Server) createHosted(c *call, args object) answer {
	item := Item{MimeType: c.Params.Get("contentMimeType"), Content: append([]byte(c.Params.Get("textContent")), as[[]byte](args["base64Content"])...)}
	if strings.HasPrefix(item.MimeType, "text/") && args["disableConversionToGoogleType"] != true {
		item = Item{MimeType: Document, Exports: map[string][]byte{"text/markdown": item.Content}}
	}
	return s.asHosted(s.insert(c, item, metadataOf(c)))
}

func (s *Server) sheetsTools() map[string]tool {
	// over makes a tool of a REST method. Its arguments are both that method's parameters and its body.
	over := func(method, arguments string, writes bool, fixed url.Values) tool {
		return tool{"spreadsheetId* " + arguments, writes, func(c *call, args object) answer {
			params := url.Values{"spreadsheetId": c.Params["spreadsheetId"], "range": c.Params["range"], "ranges": as[[]string](args["ranges"]),
				"includeGridData": {fmt.Sprint(args["includeGridData"])}, "sheetId": {fmt.Sprint(args["sheetId"])}}
			maps.Copy(params, fixed)
			return s.hostedSheets(c, method, params, args)
		}}
	}
	typed := url.Values{"valueInputOption": {"USER_ENTERED"}}
	return map[string]tool{
		"get_values":                        over("values.get", "range*", false, nil),
		"get_spreadsheet":                   over("get", "includeGridData fields ranges", false, nil),
		"update_values":                     over("values.update", "range* values*", true, typed),
		"append_values":                     over("values.append", "range* values*", true, typed),
		"batch_clear_values":                over("values.batchClear", "ranges*", true, nil),
		"update_spreadsheet":                over("batchUpdate", "requests*", true, nil),
		"copy_sheet_to_another_spreadsheet": over("sheets.copyTo", "sheetId destinationSpreadsheetId", true, nil),
	}
}

func (s *Server) hostedSheets(c *call, method string, params url.Values, args object) answer {
	document, masks := discovery.Sheets(), as[[]string](args["fields"])
	if masks != nil {
		params.Set("fields", strings.Join(masks, ","))
	}
	for _, one := range as[[]map[string]struct{ Fields string }](args["requests"]) {
		for _, r := range one {
			masks = append(masks, r.Fields)
		}
	}
	mask, err := discovery.ParseMask(cmp.Or(params.Get("fields"), "*"))
	c.Violation = cmp.Or(err, document.CheckMask(document.Schemas["Spreadsheet"], mask),
		document.CheckBody(document.Schemas["BatchUpdateSpreadsheetRequest"], ok(object{"requests": args["requests"]}).body()))
	if c.Violation != nil || strings.Contains(strings.Join(masks, ""), "(") {
		return sheetsProblem(http.StatusBadRequest, "", "Invalid field: %v", c.Violation)
	}
	if s.quirks.AppendInserts {
		params.Set("insertDataOption", "INSERT_ROWS")
	}
	a := s.onSpreadsheet(c, method, params, args)
	switch {
	case a.failed():
		return a
	case method == "values.append" && s.quirks.BareResults:
		return ok(object{"status": "success"})
	case method == "values.get" || s.quirks.BareResults:
		return ok(as[object](mask.Apply(a.json)))
	}
	return ok(object{"content": mask.Apply(a.json), "status": "success"})
}
