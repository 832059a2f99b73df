package sheets

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"remit/internal/grid"
)

// Masked returns JSON with the private keys in its strings masked, even one that
// runs over several, as it does when it is pasted into a column.
func Masked(answer []byte) []byte {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	if !bytes.Contains(answer, []byte("PRIVATE KEY")) && !bytes.Contains(answer, []byte("PuTTY")) || decoder.Decode(&value) != nil {
		return answer
	}
	var texts []string
	eachString(value, func(s string) string {
		texts = append(texts, s)
		return s
	})
	texts = grid.MaskAcross(texts)
	return encode(eachString(value, func(string) (masked string) {
		masked, texts = texts[0], texts[1:]
		return masked
	}))
}

func eachString(value any, replace func(string) string) any {
	switch value := value.(type) {
	case string:
		return replace(value)
	case []any:
		for i := range value {
			value[i] = eachString(value[i], replace)
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			value[name] = eachString(value[name], replace)
		}
	}
	return value
}
