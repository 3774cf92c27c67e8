package ratings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"facefold/internal/atomicfile"
)

// A journal lists the confirmed changes to a ratings file, as JSON Lines after a line with its version.
// The ratings file stays the truth. The journal only tells what a save from elsewhere has dropped,
// a blind repeat from a correction, and one question from the next.

// journalVersion is that of the journals which this build writes, and the newest that it reads.
const journalVersion = 1

type journalHeader struct {
	Version int `json:"facefold_journal"`
}

// entry is one change to one rater's answers about one subject.
type entry struct {
	Time   time.Time `json:"time"`
	Column string    `json:"column"`
	Question
	Rater string `json:"rater,omitempty"`
	// IDs and Fingerprints are those of the item, or of the pair.
	IDs          []string `json:"ids"`
	Fingerprints []string `json:"fingerprints,omitempty"`
	// Before and After are all of the rater's answers about it.
	Before []string `json:"before,omitempty"`
	After  []string `json:"after,omitempty"`
	// IsCorrection is set if answers were replaced, and not only added or removed.
	IsCorrection bool   `json:"correction,omitzero"`
	Trial        *Trial `json:"trial,omitempty"`
}

type journal struct {
	path    string
	entries []entry
	size    int64 // of what has been read
	isTorn  bool  // a kill cut its last line short
}

// JournalOf returns the path of the journal of a ratings file: a hidden file beside it.
func JournalOf(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".journal")
}

func (j *journal) hasChanged() bool {
	info, err := os.Stat(j.path)
	if err != nil {
		return j.size > 0
	}
	return info.Size() != j.size
}

// read takes in what has been appended. A line that makes no sense counts for nothing.
func (j *journal) read() error {
	file, err := atomicfile.Open(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		*j = journal{path: j.path}
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() < j.size { // it was begun anew
		*j = journal{path: j.path}
	}
	text, err := io.ReadAll(io.NewSectionReader(file, j.size, 1<<62))
	if err != nil {
		return err
	}
	for line := range bytes.Lines(text) {
		if err := j.take(line); err != nil {
			return err
		}
	}
	if len(text) > 0 {
		j.size, j.isTorn = j.size+int64(len(text)), text[len(text)-1] != '\n'
	}
	return nil
}

func (j *journal) take(line []byte) error {
	var parsed struct {
		journalHeader
		entry
	}
	isWhole := json.Unmarshal(line, &parsed) == nil
	if parsed.Version > journalVersion {
		return fmt.Errorf("%s has format %d, from a newer release: update facefold", j.path, parsed.Version)
	}
	if isWhole && len(parsed.IDs) > 0 {
		j.entries = append(j.entries, parsed.entry)
	}
	return nil
}

// append returns once the entries are on disk. The caller holds the file's lock, and has read the journal.
func (j *journal) append(entries ...entry) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	if j.size == 0 {
		_ = encoder.Encode(journalHeader{journalVersion}) // into memory
	} else if j.isTorn {
		text.WriteByte('\n')
	}
	for _, e := range entries {
		if err := encoder.Encode(e); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text.Bytes())
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	j.entries, j.size, j.isTorn = append(j.entries, entries...), j.size+int64(text.Len()), false
	return nil
}
