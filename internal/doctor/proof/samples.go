package proof

import (
	"archive/zip"
	"image"
	"image/png"
	"io/fs"
	"strings"

	"remit/internal/tree"
)

// This file makes and reads the trials' documents with Go's own packages, so that none of Remit's code judges its own
// work. Writing to memory cannot fail, so those errors are dropped.

// zipOf returns an archive with one member.
func zipOf(name, content string) string {
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	member, _ := archive.Create(name)
	_, _ = member.Write([]byte(content))
	_ = archive.Close()
	return packed.String()
}

// zipHolding returns a file that should be an archive, one of whose members has some text in it.
func zipHolding(member, text string) item {
	return item{kind: tree.File, accepts: func(content string) bool {
		archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
		if err != nil {
			return false
		}
		found, err := fs.ReadFile(archive, member)
		return err == nil && strings.Contains(string(found), text)
	}}
}

func samplePicture() string {
	var encoded strings.Builder
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 16, 16)))
	return encoded.String()
}

// isPDFOfPicture reports whether content starts and ends as a PDF does, and has a picture.
func isPDFOfPicture(content string) bool {
	isWhole := strings.HasPrefix(content, "%PDF-") && strings.HasSuffix(strings.TrimSpace(content), "%%EOF")
	return isWhole && strings.Contains(content, "/Image")
}
