package emulator

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
)

// object and list are JSON as the emulator makes it, which field masks then cut.
type (
	object = map[string]any
	list   = []any
)

// An answer has JSON, or else bytes.
type answer struct {
	status int
	json   object
	bytes  []byte
	header http.Header
}

func ok(body object) answer { return answer{status: http.StatusOK, json: body} }

func (a answer) failed() bool { return a.status >= http.StatusBadRequest }

// problem is an error in Drive's shape.
func problem(status int, reason, format string, args ...any) answer {
	message := fmt.Sprintf(format, args...)
	return answer{status: status, json: object{"error": object{"code": status, "message": message,
		"errors": list{object{"domain": "global", "reason": cmp.Or(reason, "backendError"), "message": message}}}}}
}

func noSuchPage() answer {
	return answer{status: http.StatusNotFound, bytes: []byte("<!DOCTYPE html><title>Error 404</title>"), header: http.Header{"Content-Type": {"text/html"}}}
}

func (a answer) body() []byte {
	if a.json == nil {
		return a.bytes
	}
	encoded, _ := json.Marshal(a.json) // it holds nothing that cannot be encoded
	return encoded
}

func (a answer) write(w http.ResponseWriter) {
	if a.json != nil {
		w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	}
	maps.Copy(w.Header(), a.header)
	w.WriteHeader(a.status)
	_, _ = w.Write(a.body()) // a client that has gone wants no answer
}

// setIf adds a field unless it has its zero value, which Google leaves out.
func setIf[T comparable](to object, name string, value T) {
	var zero T
	if value != zero {
		to[name] = value
	}
}
