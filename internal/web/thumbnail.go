package web

import (
	"context"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"remit/internal/document"
	"remit/internal/document/extract"
	"remit/internal/fault"
	"remit/internal/policy"
	"remit/internal/tree"
)

const (
	// thumbnailSide is the most pixels on a thumbnail's longer side, which is enough for a dense screen.
	thumbnailSide = 480
	// thumbnailTimeout bounds the drawing of one. The first PDF also waits for PDFium to be compiled.
	thumbnailTimeout = time.Minute
)

var thumbnailExtensions = []string{
	".jpg", ".jpeg", ".png", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".heic", ".heif", ".avif", ".pdf",
}

// mayHaveThumbnail reports whether a file's name is that of a picture or a PDF.
func mayHaveThumbnail(name string) bool {
	return slices.Contains(thumbnailExtensions, strings.ToLower(path.Ext(name)))
}

// drawThumbnail has the document worker draw a picture, or one page of a PDF, counted from 0. It closes file. The
// caller has applied the rules on who may see it.
func (s *Server) drawThumbnail(
	ctx context.Context, file tree.Reader, name string, page int, limits policy.Limits,
) (document.Image, error) {
	sniffed, err := extract.NewFile(file, name)
	if err != nil {
		return document.Image{}, err
	}
	defer sniffed.Close()
	ctx, cancel := context.WithTimeout(ctx, thumbnailTimeout)
	defer cancel()
	options := document.ImageOptions{Frame: page, MaxDim: thumbnailSide}
	return s.home.Documents.WithLimits(limits).Image(ctx, sniffed, options)
}

// signedInImage makes the handler of an image that needs a session.
func signedInImage(s *Server, draw func(*exchange) (document.Image, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ex := s.begin(w, r, unaudited)
		if ex.session == nil {
			http.Error(w, "Sign in to see this picture.", http.StatusUnauthorized)
			return
		}
		image, err := draw(ex)
		if err != nil {
			http.Error(w, fault.From(err).Message, statusOf(err))
			return
		}
		contentType := "image/png" // the worker's own word for the format is not passed on, since it is not trusted
		if image.Format == "jpeg" {
			contentType = "image/jpeg"
		}
		w.Header().Set("Content-Type", contentType)
		_, _ = w.Write(image.Data) // a browser that has gone misses the picture, and nothing else
	})
}
