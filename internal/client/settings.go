package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// settings is a client's file as it was read.
type settings struct {
	raw  []byte // nil if there is no file
	mode fs.FileMode
	text []byte // as UTF-8 with no byte-order mark, over which a client has dropped its servers
}

func (c Client) read() (settings, error) {
	s := settings{mode: 0o600}
	info, err := os.Stat(c.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	s.mode = info.Mode().Perm()
	if s.raw, err = os.ReadFile(c.Path); err == nil {
		s.text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), s.raw)
	}
	return s, err
}

func (c Client) isTOML() bool { return c.key == "mcp_servers" }

// Registered returns Remit's entry in the client's settings, or nil.
func (c Client) Registered() (*Entry, error) {
	s, err := c.read()
	if err != nil {
		return nil, err
	}
	return c.entryIn(s.text)
}

func (c Client) entryIn(text []byte) (*Entry, error) {
	type servers struct {
		Remit *Entry `json:"remit" toml:"remit"`
	}
	var file struct {
		Codex  servers `json:"-" toml:"mcp_servers"`
		Usual  servers `json:"mcpServers"`
		VSCode servers `json:"servers"`
	}
	var err error
	if c.isTOML() {
		err = toml.Unmarshal(text, &file)
	} else if len(bytes.TrimSpace(text)) > 0 {
		err = json.Unmarshal(pretty.Spec(text), &file) // which reads past comments
	}
	return map[string]servers{"mcp_servers": file.Codex, "mcpServers": file.Usual, "servers": file.VSCode}[c.key].Remit, err
}

// editable reports whether the file is plain JSON, which an edit loses nothing of.
func (c Client) editable(s settings) bool {
	return !c.isTOML() && c.Path != "" && (len(bytes.TrimSpace(s.text)) == 0 || json.Valid(s.text) && gjson.ParseBytes(s.text).IsObject())
}

var indentation = regexp.MustCompile(`(?m)^[ \t]+`)

// edited returns the file with Remit's entry set to e or, if e is nil, removed.
// Order, numbers and escapes stay as they were written, and so do an entry's other keys.
func (c Client) edited(s settings, e *Entry) (text []byte, err error) {
	at := c.key + "." + name
	text = bytes.TrimSpace(s.text)
	set := func(path string, value any) {
		if err == nil {
			text, err = sjson.SetBytes(text, path, value)
		}
	}
	switch {
	case e == nil:
		text, err = sjson.DeleteBytes(text, at)
	case !gjson.GetBytes(text, at+".command").Exists():
		set(at, e)
	default:
		set(at+".command", e.Command)
		set(at+".args", e.Args)
		for variable, value := range e.Env {
			set(at+".env."+variable, value)
		}
	}
	var laid bytes.Buffer
	indent := append(indentation.FindAllString(string(s.text), 1), "  ")[0]
	err = errors.Join(err, json.Indent(&laid, text, "", indent))
	if laid.WriteByte('\n'); bytes.Contains(s.text, []byte("\r\n")) {
		return bytes.ReplaceAll(laid.Bytes(), []byte("\n"), []byte("\r\n")), err
	}
	return laid.Bytes(), err
}

// Snippet returns what a person would paste into the client's settings.
func (c Client) Snippet(e Entry) (string, error) {
	if e.Type = c.entryType; c.isTOML() {
		table, err := toml.Marshal(e)
		return "[" + c.key + "." + name + "]\n" + string(table), err
	}
	var snippet strings.Builder
	encoder := json.NewEncoder(&snippet)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(map[string]map[string]Entry{c.key: {name: e}})
	return snippet.String(), err
}
