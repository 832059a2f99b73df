package document

import (
	"fmt"
	"strconv"
	"strings"
)

// HowToViewPages ends a caveat about pages whose words are missing or in doubt.
const HowToViewPages = "fs_image shows a page, with frame set to its number less one."

// NamePages describes some pages by their ascending indexes, as in "pages 1-3, 7".
func NamePages(indexes []int) string {
	const maxRanges = 20
	if len(indexes) == 1 {
		return fmt.Sprint("page ", indexes[0]+1)
	}
	var ranges []string
	for len(indexes) > 0 && len(ranges) < maxRanges {
		length := 1
		for length < len(indexes) && indexes[length] == indexes[0]+length {
			length++
		}
		name := strconv.Itoa(indexes[0] + 1)
		if length > 1 {
			name += "-" + strconv.Itoa(indexes[0]+length)
		}
		ranges = append(ranges, name)
		indexes = indexes[length:]
	}
	if len(indexes) > 0 {
		ranges = append(ranges, fmt.Sprintf("and %d more", len(indexes)))
	}
	return "pages " + strings.Join(ranges, ", ")
}
