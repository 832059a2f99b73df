package discovery

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// CheckParameters says what is wrong with a request's parameters, those of its path included.
func (d *Document) CheckParameters(m *Method, given url.Values) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		s := cmp.Or(m.Parameters[name], d.Parameters[name])
		switch {
		case s == nil:
			return fmt.Errorf("there is no parameter %.60q; it has fields, %s", name, names(m.Parameters))
		case len(given[name]) > 1 && !s.Repeated:
			return fmt.Errorf("%s takes one value", name)
		}
		for _, value := range given[name] {
			if !s.admits(value) {
				return fmt.Errorf("%s is %.60q, and must be %s", name, value, s.expected())
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Parameters)) {
		if m.Parameters[name].Required && given.Get(name) == "" {
			return fmt.Errorf("%s is required", name)
		}
	}
	return nil
}

// admits reports whether text spells a value of a scalar schema.
func (s *Schema) admits(text string) bool {
	var err error
	switch {
	case s.Enum != nil:
		return slices.Contains(s.Enum, text)
	case s.Type == "boolean":
		return text == "true" || text == "false"
	case s.Type == "integer" || s.Format == "int64":
		_, err = strconv.ParseInt(text, 10, 64)
	case s.Format == "date-time":
		_, err = time.Parse(time.RFC3339, text)
	}
	return err == nil
}

func (s *Schema) expected() string {
	if s.Enum != nil {
		return "one of " + strings.Join(s.Enum, ", ")
	}
	return strings.TrimSpace("of the type " + s.Type + " " + s.Format)
}

// CheckBody says what is wrong with a JSON body.
func (d *Document) CheckBody(s *Schema, body []byte) error {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return fmt.Errorf("the body is not JSON: %w", err)
	}
	return d.check(s, value, "body")
}

func (d *Document) check(s *Schema, value any, at string) error {
	if s = d.Resolve(s); value == nil || s.Type == "any" {
		return nil
	}
	fits := false
	switch value := value.(type) {
	case map[string]any:
		if s.Type == "object" {
			return d.checkObject(s, value, at)
		}
	case []any:
		for i := 0; s.Type == "array" && i < len(value); i++ {
			if err := d.check(s.Items, value[i], at+"["+strconv.Itoa(i)+"]"); err != nil {
				return err
			}
		}
		fits = s.Type == "array"
	case string:
		fits = s.Type == "string" && s.admits(value)
	case json.Number:
		fits = s.Type == "number" || s.Type == "integer" && s.admits(value.String())
	case bool:
		fits = s.Type == "boolean"
	}
	if !fits {
		return fmt.Errorf("%s must be %s", at, s.expected())
	}
	return nil
}

func (d *Document) checkObject(s *Schema, object map[string]any, at string) error {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		field := cmp.Or(s.Properties[name], s.AdditionalProperties)
		if field == nil {
			return fmt.Errorf("%s has no field %.60q; it has %s", at, name, names(s.Properties))
		}
		if err := d.check(field, object[name], at+"."+name); err != nil {
			return err
		}
	}
	return nil
}
