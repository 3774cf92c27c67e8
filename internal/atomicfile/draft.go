package atomicfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// A draft is the hidden file that becomes the target once it is whole. Its
// writer holds it, so one that nobody holds was left by a killed process.
const (
	draftPrefix = ".facefold-"
	draftSuffix = ".partial"
)

func isDraft(name string) bool {
	return strings.HasPrefix(name, draftPrefix) && strings.HasSuffix(name, draftSuffix)
}

// newDraft creates a draft in folder, held until release is called.
func newDraft(folder string) (draft *os.File, release func(), err error) {
	if _, done := sweptFolders.LoadOrStore(folder, true); !done {
		removeAbandonedDrafts(folder)
	}
	for {
		path := filepath.Join(folder, draftPrefix+rand.Text()+draftSuffix)
		if draft, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
			return nil, nil, err
		}
		release = hold(draft)
		if _, err := os.Lstat(path); !os.IsNotExist(err) {
			return draft, release, nil
		}
		release() // another process swept it away before it was held
		_ = draft.Close()
	}
}

// sweptFolders keeps a process from listing a large folder at every write.
var sweptFolders sync.Map

// removeAbandonedDrafts is housekeeping: its failure must not stop a write.
func removeAbandonedDrafts(folder string) {
	dir, err := os.Open(folder)
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if !isDraft(name) {
			continue
		}
		draft := filepath.Join(folder, name)
		ifAbandoned(draft, func() {
			_ = os.RemoveAll(draft + stagedMark)
			_ = os.Remove(draft)
		})
	}
}
