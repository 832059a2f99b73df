package local

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"time"

	"remit/internal/target/files"
	"remit/internal/tree"
)

// manifestName is the file beside a plan's slots that says what each of them is,
// so that they can be checked, and understood without the database. It has a line of
// JSON for each time that a slot was filled. A slot's last line counts.
const manifestName = "manifest.jsonl"

// A slotRecord is one line of a manifest.
type slotRecord struct {
	Slot   string     `json:"slot"` // its name in the manifest's folder
	Op     files.Op   `json:"op"`
	Root   string     `json:"root"` // the workspace's host path
	Path   string     `json:"path"` // where in the workspace the item was
	KeptAt time.Time  `json:"kept_at"`
	Items  []keptItem `json:"items"`
}

// A keptItem is the item in a slot, or one beneath it, as it was when it was kept.
type keptItem struct {
	Path     string    `json:"path,omitempty"` // from the slot; empty, or starting with "/"
	Kind     tree.Kind `json:"kind"`
	Size     int64     `json:"size,omitempty"`
	Modified int64     `json:"modified,omitempty"` // in nanoseconds since 1970, as is Changed
	Changed  int64     `json:"changed,omitempty"`
	SHA256   string    `json:"sha256,omitempty"`
	Sampled  string    `json:"sampled_sha256,omitempty"` // in place of SHA256 for a large file
	Target   string    `json:"target,omitempty"`         // of a link
	// Shared is set for a file that has another name outside the slot. Whoever changes
	// the file by that name changes the kept one too, and that is no damage.
	Shared bool `json:"shared,omitempty"`
}

// A filledSlot is as much of a slotRecord as Remit reads back. A long plan's are all in memory at once.
type filledSlot struct {
	keptAt time.Time
	items  []keptItem
}

func (r slotRecord) filled() filledSlot { return filledSlot{keptAt: r.KeptAt, items: r.Items} }

// manifests reads and extends the manifests under one keep folder.
type manifests struct {
	keepPath string
	records  map[string]map[string]filledSlot // by plan, then by slot
	unsynced map[string]*os.File              // the manifests that were written since the last sync, by plan
}

func (m *manifests) path(proposal string) string {
	return filepath.Join(m.keepPath, proposal, manifestName)
}

// find returns the record of a slot. One that an earlier release filled has none.
func (m *manifests) find(slot string) (record filledSlot, found bool, err error) {
	proposal, name := tree.Split(slot)
	records, err := m.load(proposal)
	record, found = records[name]
	return record, found, err
}

func (m *manifests) load(proposal string) (map[string]filledSlot, error) {
	if records, loaded := m.records[proposal]; loaded {
		return records, nil
	}
	records, err := readManifest(m.path(proposal))
	if err != nil {
		return nil, err
	}
	if m.records == nil {
		m.records = map[string]map[string]filledSlot{}
	}
	m.records[proposal] = records
	return records, nil
}

// readManifest returns the slots in the manifest at path, by name. A missing one has none.
func readManifest(path string) (map[string]filledSlot, error) {
	records := map[string]filledSlot{}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return records, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, math.MaxInt) // a folder's line lists all that is in it
	for lines.Scan() {
		// A crash can tear a line. Recovery then writes it again.
		var record slotRecord
		if json.Unmarshal(lines.Bytes(), &record) == nil {
			records[record.Slot] = record.filled()
		}
	}
	return records, lines.Err()
}

// add appends a record to a proposal's manifest. It is not durable until sync.
func (m *manifests) add(proposal string, record slotRecord) error {
	var line bytes.Buffer
	if m.unsynced[proposal] == nil {
		file, err := os.OpenFile(m.path(proposal), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		if m.unsynced == nil {
			m.unsynced = map[string]*os.File{}
		}
		m.unsynced[proposal] = file
		if info, err := file.Stat(); err != nil || info.Size() > 0 {
			line.WriteByte('\n') // in case the last line is torn
		}
	}

	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		return err
	}
	if _, err := m.unsynced[proposal].Write(line.Bytes()); err != nil {
		return errors.Join(err, m.sync()) // so that the next line starts afresh
	}
	if records, loaded := m.records[proposal]; loaded {
		records[record.Slot] = record.filled()
	}
	return nil
}

func (m *manifests) sync() (err error) {
	for _, file := range m.unsynced {
		err = errors.Join(err, file.Sync())
	}
	m.close()
	return err
}

func (m *manifests) close() {
	for _, file := range m.unsynced {
		_ = file.Close() // sync reports whether the lines were stored
	}
	clear(m.unsynced)
}
