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
	text []byte // as UTF-8 with no byte-order mark, since one has made a client drop its servers
}

func (c Client) read() (settings, error) {
	s := settings{mode: 0o600}
	info, err := os.Stat(c.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if err != nil {
		return s, err
	}
	s.mode = info.Mode().Perm()
	if s.raw, err = os.ReadFile(c.Path); err == nil {
		s.text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), s.raw)
	}
	return s, err
}

func (c Client) isTOML() bool { return c.serversKey == "mcp_servers" }

// Registered returns Remit's entry in the client's settings, or nil.
func (c Client) Registered() (*Entry, error) {
	s, err := c.read()
	if err != nil {
		return nil, err
	}
	return c.entryIn(s.text)
}

// entryIn returns Remit's entry in the text of a settings file, or nil.
func (c Client) entryIn(text []byte) (*Entry, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, nil
	}
	parse := json.Unmarshal
	if c.isTOML() {
		parse = toml.Unmarshal
	} else {
		text = pretty.Spec(text) // this strips comments
	}
	var decoded map[string]any
	if err := parse(text, &decoded); err != nil {
		return nil, err
	}
	servers, _ := decoded[c.serversKey].(map[string]any)
	encoded, err := json.Marshal(servers[serverName])
	found := gjson.ParseBytes(encoded)
	if !found.IsObject() {
		return nil, err
	}

	e := &Entry{Command: found.Get("command").String(), Env: map[string]string{}}
	for _, arg := range found.Get("args").Array() {
		e.Args = append(e.Args, arg.String())
	}
	for variable, value := range found.Get("env").Map() {
		e.Env[variable] = value.String()
	}
	return e, nil
}

// editable reports whether the file is empty or a plain JSON object, so that editing it loses nothing.
func (c Client) editable(s settings) bool {
	if c.isTOML() || c.Path == "" {
		return false
	}
	return len(bytes.TrimSpace(s.text)) == 0 || json.Valid(s.text) && gjson.ParseBytes(s.text).IsObject()
}

var indentation = regexp.MustCompile(`(?m)^[ \t]+`)

// edited returns the file with Remit's entry set to e or, if e is nil, removed.
// Order, numbers and escapes stay as they were written, and so do an entry's other keys.
func (c Client) edited(s settings, e *Entry) (text []byte, err error) {
	at := c.serversKey + "." + serverName
	text = bytes.TrimSpace(s.text)
	set := func(path string, value any) {
		if err == nil {
			text, err = sjson.SetBytes(text, path, value)
		}
	}
	switch {
	case e == nil:
		text, err = sjson.DeleteBytes(text, at)
	case !gjson.GetBytes(text, at).IsObject():
		set(at, e)
	default:
		set(at+".command", e.Command)
		set(at+".args", e.Args)
		for variable, value := range e.Env {
			set(at+".env."+variable, value)
		}
	}

	// Keep the file's own indentation and line endings.
	var formatted bytes.Buffer
	indent := append(indentation.FindAllString(string(s.text), 1), "  ")[0]
	err = errors.Join(err, json.Indent(&formatted, text, "", indent))
	formatted.WriteByte('\n')
	if bytes.Contains(s.text, []byte("\r\n")) {
		return bytes.ReplaceAll(formatted.Bytes(), []byte("\n"), []byte("\r\n")), err
	}
	return formatted.Bytes(), err
}

// Snippet returns what a person would paste into the client's settings.
func (c Client) Snippet(e Entry) (string, error) {
	e.Type = c.entryType
	if c.isTOML() {
		table, err := toml.Marshal(e)
		return "[" + c.serversKey + "." + serverName + "]\n" + string(table), err
	}
	var snippet strings.Builder
	encoder := json.NewEncoder(&snippet)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(map[string]map[string]Entry{c.serversKey: {serverName: e}})
	return snippet.String(), err
}
