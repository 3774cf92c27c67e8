package study

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"facefold/internal/atomicfile"
)

const recordVersion = 1

// head is the first line of a record.
type head struct {
	Version int `json:"facefold_study"`
	// Key is the secret part of the participants' address.
	Key string `json:"key"`
	// Withdrawn counts those who were erased.
	Withdrawn int      `json:"withdrawn"`
	Protocol  Protocol `json:"protocol"`
	Drawing   drawing  `json:"drawing"`
}

// event is any later line: one thing that happened to one participant.
type event struct {
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Joined  *dealt    `json:"joined,omitempty"`
	Access  *access   `json:"access,omitempty"`
	Replies []string  `json:"replies,omitempty"`
	Answer  *Answer   `json:"answer,omitempty"`
}

// record is a study's file of JSON lines. Events that arrive together share one write and one flush.
type record struct {
	path string

	mu   sync.Mutex
	next *batch
	// writing is held while a batch goes to disk. It guards whole.
	writing sync.Mutex
	// whole, unless 0, is the size to cut the file back to, since a failed write could not be taken out.
	whole int64
}

type batch struct {
	lines []byte
	once  sync.Once
	err   error
}

// read returns a nil head if there is no record. The caller holds the file's lock.
func (r *record) read() (*head, []event, error) {
	content, err := os.ReadFile(r.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	first, rest, _ := bytes.Cut(content, []byte("\n"))
	var h head
	if err := json.Unmarshal(first, &h); h.Version > recordVersion {
		return nil, nil, fmt.Errorf("%s is of format %d, which needs a newer facefold", r.path, h.Version)
	} else if err != nil || h.Version < 1 {
		return nil, nil, fmt.Errorf("%s is in the place of the study's record, and is none: move it away", r.path)
	}
	var events []event
	for line := range bytes.Lines(rest) {
		if !bytes.HasSuffix(line, []byte("\n")) { // it was cut short, so it was never confirmed
			return &h, events, os.Truncate(r.path, int64(len(content)-len(line)))
		}
		var e event
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, nil, r.damaged(len(events), err)
		}
		events = append(events, e)
	}
	return &h, events, nil
}

// damaged is the error for an event, counted from 0.
func (r *record) damaged(at int, cause error) error {
	return fmt.Errorf("%s is damaged at line %d (%w): put back a copy of it", r.path, at+2, cause)
}

// replace writes the whole file in one step. No append may be under way.
func (r *record) replace(h *head, events []event) error {
	err := atomicfile.Write(r.path, func(w io.Writer) error {
		lines := json.NewEncoder(w)
		err := lines.Encode(h)
		for at := 0; at < len(events) && err == nil; at++ {
			err = lines.Encode(events[at])
		}
		return err
	})
	if err == nil {
		r.whole = 0
	}
	return err
}

// append returns once the event is on disk. If it fails, the file is as it was.
func (r *record) append(e event) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	r.mu.Lock()
	if r.next == nil {
		r.next = &batch{}
	}
	b := r.next
	b.lines = append(append(b.lines, line...), '\n')
	r.mu.Unlock()

	b.once.Do(func() {
		r.writing.Lock()
		defer r.writing.Unlock()
		r.mu.Lock()
		r.next = nil
		r.mu.Unlock()
		b.err = r.write(b.lines)
	})
	return b.err
}

// write takes the file's lock, since raters in a lab may each have a process of their own.
func (r *record) write(lines []byte) error {
	unlock, err := atomicfile.Lock(context.Background(), r.path)
	if err != nil {
		return err
	}
	defer unlock()
	if r.whole > 0 {
		if err := os.Truncate(r.path, r.whole); err != nil {
			return err
		}
		r.whole = 0
	}
	before, err := os.Stat(r.path)
	if err != nil {
		return err
	}
	if err = appendTo(r.path, lines, (*os.File).Sync); err != nil && os.Truncate(r.path, before.Size()) != nil {
		r.whole = before.Size()
	}
	return err
}

// appendTo adds to a file that exists, and calls flush, unless nil, before it closes that.
func appendTo(path string, data []byte, flush func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil && flush != nil {
		err = flush(file)
	}
	return cmp.Or(err, file.Close())
}
