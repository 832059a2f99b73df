package text

import "github.com/dustin/go-humanize"

// Count returns a phrase such as "1 file" or "5,000 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}
