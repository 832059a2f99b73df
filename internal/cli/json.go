package cli

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A jsonOutput is the flag --json of a command that then prints a T. The fields of T are part of what is released,
// and a command has no other way to print them.
type jsonOutput[T any] struct{ command *cobra.Command }

// A jsonFlagValue is the value of --json, with the types that its command prints.
type jsonFlagValue struct {
	pflag.Value
	prints []reflect.Type
}

// addTo gives a command the flag, unless another output has done so, and returns the command.
func (o *jsonOutput[T]) addTo(command *cobra.Command) *cobra.Command {
	o.command = command
	if command.Flags().Lookup(jsonFlag) == nil {
		command.Flags().Bool(jsonFlag, false, "print JSON")
	}
	flag := command.Flags().Lookup(jsonFlag)
	value, shared := flag.Value.(*jsonFlagValue)
	if !shared {
		value = &jsonFlagValue{Value: flag.Value}
		flag.Value = value
	}
	value.prints = append(value.prints, reflect.TypeFor[T]())
	return command
}

// wanted reports whether the command was given --json. The zero jsonOutput never is.
func (o *jsonOutput[T]) wanted() bool { return o.command != nil && boolFlag(o.command, jsonFlag) }

// print prints a value as indented JSON that is safe to show on a terminal.
func (*jsonOutput[T]) print(term *terminal, value T) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err == nil {
		term.printf("%s\n", safeJSON(encoded))
	}
	return err
}

// safeJSON escapes, in JSON's own way, the characters that JSON lets through but
// a terminal would obey.
func safeJSON(encoded []byte) string {
	var safe strings.Builder
	for _, r := range string(encoded) {
		if r >= 0x7f && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}
