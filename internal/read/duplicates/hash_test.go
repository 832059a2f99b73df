package duplicates

import (
	"bytes"
	"crypto/sha256"
	"testing"
)

// A file that is compared with a remote one is hashed in one stage, and one among local files in two. Both are
// cached, so they must agree, or a later scan would take two copies for different files.
func TestHashingInOneStageOrTwoGivesTheSameDigests(t *testing.T) {
	for _, size := range []int64{1, firstBlock, firstBlock + 1, bufferSize + 1} {
		content := bytes.Repeat([]byte("x"), int(size))
		for _, limits := range [][]int64{{wholeFile}, {firstBlock, wholeFile}} {
			var p progress
			for _, limit := range limits {
				if p.read == size {
					break
				}
				var err error
				if p, err = p.extend(t.Context(), bytes.NewReader(content), size, limit); err != nil {
					t.Fatal(err)
				}
			}
			if p.head != sha256.Sum256(content[:min(size, firstBlock)]) || p.whole != sha256.Sum256(content) {
				t.Errorf("%d bytes in %d stages: the first block is %x, and the whole %x",
					size, len(limits), p.head, p.whole)
			}
		}
	}
}
