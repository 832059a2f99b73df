package duplicates_test

import (
	"testing"

	"remit/internal/read/duplicates"
)

func TestThePartsOfAnItemAreNoDuplicates(t *testing.T) {
	r := newRig(t, map[string]string{
		"a.jpg": "photo", "._a.jpg": "tags", "b.jpg": "other", "._b.jpg": "tags",
		"Old/My.photoslibrary/originals/1.jpg": "photo", "Old/My.photoslibrary/originals/2.jpg": "photo",
	})
	if found := r.find(duplicates.Query{Recursive: true}); len(found.Groups) != 0 || found.Parts != 4 {
		t.Errorf("got %+v", found)
	}
	found := r.find(duplicates.Query{Path: "Old/My.photoslibrary/", Recursive: true})
	if len(found.Groups) != 1 || found.Parts != 0 {
		t.Errorf("in a package that was asked for, got %+v", found)
	}
}
