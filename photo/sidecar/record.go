package sidecar

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"facefold/internal/atomicfile"
	"facefold/internal/filenames"
	"facefold/internal/stored"
)

// RecordFolder is the hidden folder, beside some sidecars, that holds what it takes to revert them.
const RecordFolder = ".facefold-undo"

var recordFormat = stored.Format{Kind: "undo-record", Version: 1}

// record is the file that lists what one run changed in one folder.
// No other run writes it, so it needs no lock.
type record struct {
	job    Job
	run    time.Time
	folder string
}

// recordBody is the stored schema. Every later release must read it.
type recordBody struct {
	Changes []change `cbor:"changes"`
}

type change struct {
	// Sidecar and Photo are names in the record's folder.
	Sidecar string `cbor:"sidecar"`
	Photo   string `cbor:"photo"`
	// CopyOf names the sidecar that this one started as a copy of, if it did.
	CopyOf string `cbor:"copy_of,omitempty"`
	// Before and After are SHA-256 digests. Before is empty if the run made the file.
	Before []byte `cbor:"before"`
	After  []byte `cbor:"after"`
	// Modified is the file's time before the run, in nanoseconds since 1970.
	Modified int64 `cbor:"modified"`
	// The run put Inserted bytes at the offset At, in place of Removed.
	At       int    `cbor:"at"`
	Inserted int    `cbor:"inserted"`
	Removed  []byte `cbor:"removed"`
}

func changeOf(e Edit) change {
	c := change{Sidecar: filepath.Base(e.Path), Photo: filepath.Base(e.Photo), Before: e.before, After: e.after}
	if e.CopyOf != "" {
		c.CopyOf = filepath.Base(e.CopyOf)
	}
	if !e.Creates() {
		c.Modified = e.modified.UnixNano()
		c.At = e.at
		c.Inserted = len(e.inserted)
		c.Removed = e.removed
	}
	return c
}

const runLayout = "20060102T150405.000000000Z"

func (r record) path() string {
	return filepath.Join(r.folder, RecordFolder, string(r.job)+"-"+r.run.Format(runLayout))
}

func hasRecords(folder string) bool {
	info, err := os.Stat(filepath.Join(folder, RecordFolder))
	return err == nil && info.IsDir()
}

// recordsIn lists the records of all jobs in one folder of photos.
func recordsIn(folder string) (records []record, err error) {
	if !hasRecords(folder) {
		return nil, nil
	}
	entries, err := os.ReadDir(filepath.Join(folder, RecordFolder))
	for _, entry := range entries {
		job, date, _ := strings.Cut(entry.Name(), "-")
		if run, err := time.Parse(runLayout, date); err == nil {
			records = append(records, record{job: Job(job), run: run, folder: folder})
		}
	}
	return records, err
}

// write replaces the record. With no changes, it removes it.
func (r record) write(changes []change) error {
	if len(changes) == 0 {
		return os.Remove(r.path())
	}
	if err := os.Mkdir(filepath.Dir(r.path()), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return atomicfile.Write(r.path(), func(w io.Writer) error { return recordFormat.Write(w, recordBody{changes}) })
}

func (r record) read() ([]change, error) {
	file, err := os.Open(r.path())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var body recordBody
	if err := recordFormat.Read(file, &body); err != nil {
		return nil, fmt.Errorf("%s: %w; or delete it, to undo the rest", r.path(), err)
	}
	for _, c := range body.Changes {
		// A folder may come from somebody else, and its record must not reach outside it.
		if !filenames.IsSidecar(c.Sidecar) || !filepath.IsLocal(c.Sidecar) || filepath.Base(c.Sidecar) != c.Sidecar {
			return nil, fmt.Errorf("%s names %q, which is no sidecar in its folder: delete it", r.path(), c.Sidecar)
		}
	}
	return body.Changes, nil
}

// tidy removes the drafts that a killed run left in a folder, and then the records' folder if that is empty.
// It is housekeeping, so it cannot fail.
func tidy(folder string) {
	if !hasRecords(folder) {
		return
	}
	records := filepath.Join(folder, RecordFolder)
	// The first draft in a folder sweeps away the abandoned ones.
	_ = atomicfile.CheckWritable(filepath.Join(folder, "probe"))
	_ = atomicfile.CheckWritable(filepath.Join(records, "probe"))
	_ = os.Remove(records)
}
