package sheets

import (
	"maps"
	"strings"
	"sync"
	"time"
)

const (
	remainderLife = 2 * time.Minute // from when the rows were read
	maxRemainders = 4
)

// remainders holds the rows that a page had no room for, so that paging through a
// long range costs one request, and not one for each page that fetches all the rest.
type remainders struct {
	mu   sync.Mutex
	kept map[string]*remainder // by the request for the next page
}

type remainder struct {
	part
	read time.Time
}

func keyOf(r *Reply, next string) string {
	params := maps.Clone(r.call.Params)
	params.Set("range", next)
	return params.Get(idParam) + "?" + params.Encode()
}

// Keep holds the rows after the first n in memory, for the next page.
func (r *Reply) Keep(n int) {
	if r.call.Method != GetValues || n >= r.parts[0].rows() {
		return
	}
	rest, all := &remainder{r.parts[0].after(n), r.read}, &r.service.rest
	key := keyOf(r, rest.at.String())
	rest.fields = maps.Clone(rest.fields)
	rest.fields["range"] = encode(rest.at.String())
	delete(rest.fields, "values")

	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.kept) >= maxRemainders || all.kept == nil {
		all.kept = map[string]*remainder{}
	}
	all.kept[key] = rest
	time.AfterFunc(time.Until(r.read.Add(remainderLife)), func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		delete(all.kept, key)
	})
}

// take fills a reply with what was kept for its request, once.
func (all *remainders) take(r *Reply) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	key := keyOf(r, r.call.Params.Get("range"))
	rest := all.kept[key]
	if rest == nil || r.call.Method != GetValues {
		return false
	}
	delete(all.kept, key)
	r.top, r.parts, r.read = rest.fields, []part{rest.part}, rest.read
	return true
}

// forget drops what is kept of a spreadsheet that is about to change.
func (all *remainders) forget(id string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	maps.DeleteFunc(all.kept, func(key string, _ *remainder) bool { return strings.HasPrefix(key, id+"?") })
}
