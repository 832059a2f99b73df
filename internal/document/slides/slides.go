// Package slides holds what the readers of pptx, ppt and odp share, so that a presentation reads the same in all
// three: where shapes lie, the order in which they are read, and what a slide is called. It reads no file.
package slides

import (
	"fmt"
	"strconv"
	"strings"
)

// Name returns the heading of a slide, whose number counts from 1.
func Name(number int, hidden bool, title string) string {
	name := "Slide " + strconv.Itoa(number)
	if hidden {
		name += " (hidden)"
	}
	if title != "" {
		name += ": " + title
	}
	return name
}

// OnlyPictures returns a sentence for a caveat, which names by their numbers the slides that have pictures and no
// text.
func OnlyPictures(numbers []int) string {
	const mostNamed = 20
	var names []string
	for _, number := range numbers[:min(len(numbers), mostNamed)] {
		names = append(names, strconv.Itoa(number))
	}
	if len(numbers) > mostNamed {
		names = append(names, fmt.Sprintf("and %d more", len(numbers)-mostNamed))
	}
	return "Some slides have pictures and no text (" + strings.Join(names, ", ") +
		"), and words in pictures are not read."
}
