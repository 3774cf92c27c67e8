package atomicfile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"facefold/internal/testkit"
)

// descriptorsOn returns what the kernel says of each descriptor that this process has on each file in folder.
func descriptorsOn(folder string) map[string][]string {
	folder = testkit.Must(filepath.EvalSymlinks(folder))
	described := map[string][]string{}
	for _, entry := range testkit.Must(os.ReadDir("/proc/self/fd")) {
		path, _ := os.Readlink("/proc/self/fd/" + entry.Name())
		if filepath.Dir(path) == folder {
			info := testkit.Must(os.ReadFile("/proc/self/fdinfo/" + entry.Name()))
			described[path] = append(described[path], string(info))
		}
	}
	return described
}

// mandatoryLocks is a writer that fails as one on an SMB share would:
// if a file in its folder is locked, and is also open through a descriptor that does not share the lock.
type mandatoryLocks struct {
	io.Writer
	folder string
}

func (m mandatoryLocks) Write(data []byte) (int, error) {
	locks := 0
	for _, descriptors := range descriptorsOn(m.folder) {
		holders := strings.Count(strings.Join(descriptors, ""), "FLOCK")
		if 0 < holders && holders < len(descriptors) {
			return 0, syscall.EACCES
		}
		locks += holders
	}
	if locks == 0 {
		return 0, errors.New("the draft is not locked at all")
	}
	return m.Writer.Write(data)
}

func TestAFileIsSavedWhereLocksAreMandatory(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "ratings.csv")
	save := func(path string) error {
		return Write(path, func(w io.Writer) error {
			_, err := mandatoryLocks{w, filepath.Dir(path)}.Write([]byte("id,rating\n"))
			return err
		})
	}
	defer testkit.Must(Lock(t.Context(), path))()
	if err := errors.Join(save(path), Stage(path, save)); err != nil {
		t.Fatal(err)
	}
}

// answerAs makes attempts to lock go through a stand-in for a network disk.
func answerAs(t *testing.T, standIn func(*flock.Flock) (bool, error)) {
	usual := take
	take = standIn
	t.Cleanup(func() { take = usual })
}

func TestALockOnAnSMBShareIsWaitedFor(t *testing.T) {
	refusals := 0
	answerAs(t, func(lock *flock.Flock) (bool, error) {
		isOurs, err := lock.TryLock()
		if !isOurs && (err == nil || errors.Is(err, syscall.EACCES)) {
			refusals++
			return false, syscall.EACCES
		}
		return isOurs, err
	})
	path := filepath.Join(t.TempDir(), "ratings.csv")
	unlock := testkit.Must(Lock(t.Context(), path))

	brief, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := Lock(brief, path); !errors.Is(err, context.DeadlineExceeded) || refusals == 0 {
		t.Fatalf("after %d refusals: %v", refusals, err)
	}

	time.AfterFunc(20*time.Millisecond, unlock)
	testkit.Must(Lock(t.Context(), path))()
}

func TestALockOnNFSIsOpenForWriting(t *testing.T) {
	folder := t.TempDir()
	defer testkit.Must(Lock(t.Context(), filepath.Join(folder, "ratings.csv")))()
	for path, descriptors := range descriptorsOn(folder) {
		flags := strings.Fields(descriptors[0])[3] // after "pos:", its value and "flags:"
		if !strings.HasSuffix(flags, "2") {
			t.Errorf("%s is open with the flags %s, and not O_RDWR", path, flags)
		}
		return
	}
	t.Error("nothing is open")
}

func TestALockThatCannotBeOpenedIsNotWaitedFor(t *testing.T) {
	answerAs(t, func(lock *flock.Flock) (bool, error) {
		return false, &os.PathError{Op: "open", Path: lock.Path(), Err: syscall.EACCES}
	})
	brief, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	if _, err := Lock(brief, filepath.Join(t.TempDir(), "ratings.csv")); !errors.Is(err, os.ErrPermission) {
		t.Errorf("got %v", err)
	}
}
