package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"remit/internal/fault"
)

// Tolerant is implemented by list items that record their own decoding failure, so that one bad item
// does not fail the whole list.
type Tolerant interface{ SetMalformed(why string) }

// A ListJoiner is an object that takes a list of strings for some of its strings. It is asked once the fields that
// come earlier in the alphabet have been decoded.
type ListJoiner interface {
	JoinList(field string, items []string) (joined string, ok bool)
}

// Decode fills a T from a tool's arguments, using the schema that For returned for T. A null counts as
// absent. A value that is not a string may also be given as a string that holds its JSON.
func Decode[T any](s *Schema, arguments json.RawMessage) (T, error) {
	var value T
	if absent(arguments) {
		arguments = json.RawMessage("{}")
	}
	err := s.decode("the arguments", arguments, reflect.ValueOf(&value).Elem())
	return value, err
}

func absent(raw json.RawMessage) bool {
	raw = bytes.TrimSpace(raw)
	return len(raw) == 0 || string(raw) == "null"
}

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...)
}

func (s *Schema) typeError(name string) error {
	return invalid("%s must be of type %s. Check the tool's schema.", name, s.Type)
}

// decode stores raw in into. name is the value's name, for error messages.
func (s *Schema) decode(name string, raw json.RawMessage, into reflect.Value) error {
	if into.Kind() == reflect.Pointer {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	if s.selfDecoding {
		return s.decodeSelf(name, raw, into)
	}

	var text string
	isText := bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &text) == nil
	if s.Type == "string" {
		if !isText {
			return s.typeError(name)
		}
		into.SetString(text)
		if s.Enum != nil && !slices.Contains(s.Enum, text) {
			return invalid("%s cannot be %.100q. Use one of: %s.", name, text, strings.Join(s.Enum, ", "))
		}
		return nil
	}
	if isText {
		raw = json.RawMessage(text)
	}

	switch s.Type {
	case "object":
		return s.decodeObject(name, raw, into)
	case "array":
		return s.decodeList(name, raw, into)
	case "integer":
		return s.decodeInteger(name, raw, into)
	}
	if absent(raw) || json.Unmarshal(raw, into.Addr().Interface()) != nil {
		return s.typeError(name)
	}
	return nil
}

// decodeSelf decodes a value whose Go type implements json.Unmarshaler.
func (s *Schema) decodeSelf(name string, raw json.RawMessage, into reflect.Value) error {
	var text string
	if s.Type == "object" && json.Unmarshal(raw, &text) == nil {
		raw = json.RawMessage(text)
	}
	if s.Type == "object" && !bytes.HasPrefix(bytes.TrimSpace(raw), []byte("{")) {
		return s.typeError(name)
	}
	if err := json.Unmarshal(raw, into.Addr().Interface()); err != nil {
		return invalid("%s cannot be read: %v. Check the tool's schema.", name, err)
	}
	return nil
}

// maxInteger keeps sums of arguments far from overflowing.
const maxInteger = 1 << 53

func (s *Schema) decodeInteger(name string, raw json.RawMessage, into reflect.Value) error {
	number, err := strconv.ParseFloat(string(bytes.TrimSpace(raw)), 64)
	if err != nil || number != math.Trunc(number) {
		return s.typeError(name)
	}
	n := int(max(-maxInteger, min(number, maxInteger)))
	if s.min != nil && n < *s.min {
		return invalid("%s must be at least %d. Leave it out for the default.", name, *s.min)
	}
	if s.Max != nil {
		n = min(n, *s.Max)
	}
	into.SetInt(int64(n))
	return nil
}

func (s *Schema) decodeList(name string, raw json.RawMessage, into reflect.Value) error {
	var items []json.RawMessage
	switch {
	case json.Unmarshal(raw, &items) != nil:
		return s.typeError(name)
	case s.min != nil && len(items) < *s.min:
		return invalid("%s is empty. Give at least %d.", name, *s.min)
	case s.Max != nil && len(items) > *s.Max:
		return invalid("%s has %d items. Give at most %d in one call.", name, len(items), *s.Max)
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		itemName := fmt.Sprintf("%s[%d]", name, i)
		err := s.Items.decode(itemName, item, into.Index(i))
		if err == nil {
			continue
		}
		why := fault.From(err).Message
		switch tolerant, isTolerant := into.Index(i).Addr().Interface().(Tolerant); {
		case isTolerant:
			tolerant.SetMalformed(why)
		case strings.HasPrefix(why, itemName):
			return err
		default: // it names only a field, which every item has
			return invalid("In %s: %s", itemName, why)
		}
	}
	return nil
}

func (s *Schema) decodeObject(name string, raw json.RawMessage, into reflect.Value) error {
	var given map[string]json.RawMessage
	if json.Unmarshal(raw, &given) != nil {
		return s.typeError(name)
	}
	maps.DeleteFunc(given, func(_ string, value json.RawMessage) bool { return absent(value) })
	if s.Values != nil {
		return s.decodeStringMap(name, given, into)
	}
	first := s.respell(given)
	for key, f := range s.fields {
		if given[key] == nil && f.Default != nil && !f.pointer {
			given[key] = f.Default
		}
	}

	// Go on after an error, so that a Tolerant item keeps the fields that are valid.
	for _, key := range slices.Sorted(maps.Keys(given)) {
		var err error
		if f, known := s.fields[key]; known {
			err = f.decode(key, joinList(into, key, given[key]), into.FieldByIndex(f.index))
		} else {
			err = invalid("There is no argument %.100q. The valid ones are: %s.", key, strings.Join(s.Order, ", "))
		}
		if first == nil {
			first = err
		}
	}
	for _, key := range s.Required {
		if given[key] == nil && first == nil {
			first = invalid("%s is required. Add it and call again.", key)
		}
	}
	return first
}

// joinList returns a field's value as one string if it is a list that its object joins, and otherwise as it is.
func joinList(object reflect.Value, field string, raw json.RawMessage) json.RawMessage {
	var items []string
	joiner, isJoiner := object.Addr().Interface().(ListJoiner)
	if !isJoiner || json.Unmarshal(raw, &items) != nil {
		return raw
	}
	if joined, ok := joiner.JoinList(field, items); ok {
		raw, _ = json.Marshal(joined) // a string always encodes
	}
	return raw
}

// respell renames each given key that is another spelling of a field's name, as include_ignored is of
// includeIgnored. It fails if a field is given in two spellings.
func (s *Schema) respell(given map[string]json.RawMessage) error {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if _, known := s.fields[key]; known {
			continue
		}
		i := slices.IndexFunc(s.Order, func(name string) bool { return plain(name) == plain(key) })
		if i < 0 {
			continue
		}
		if given[s.Order[i]] != nil {
			return invalid("%.100q is another spelling of %s, which is given too. Give it once.", key, s.Order[i])
		}
		given[s.Order[i]] = given[key]
		delete(given, key)
	}
	return nil
}

// decodeStringMap fills a map[string]string, and takes numbers and booleans as their JSON text.
func (s *Schema) decodeStringMap(name string, given map[string]json.RawMessage, into reflect.Value) error {
	if s.Max != nil && len(given) > *s.Max {
		return invalid("%s has %d keys. Give at most %d in one call.", name, len(given), *s.Max)
	}
	texts := make(map[string]string, len(given))
	for _, key := range slices.Sorted(maps.Keys(given)) {
		text := string(given[key])
		if strings.ContainsAny(text[:1], `"[{`) && json.Unmarshal(given[key], &text) != nil {
			return s.Values.typeError(fmt.Sprintf("%s[%.100q]", name, key))
		}
		texts[key] = text
	}
	into.Set(reflect.ValueOf(texts))
	return nil
}
