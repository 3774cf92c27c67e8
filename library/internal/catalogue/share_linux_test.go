package catalogue

import (
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"facefold/internal/cache"
	"facefold/internal/seq"
	"facefold/internal/testkit"
)

// On an SMB share SQLite never gets its lock for writing. Here a shared lock that stays has the same effect.
func TestRunsShareACatalogueWhereSQLiteCannotLock(t *testing.T) {
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	defer func(before func(string) bool) { isOnSMB = before }(isOnSMB)
	isOnSMB = func(string) bool { return true }
	path := testkit.Must(cache.Catalogue.Path(databaseName))
	testkit.Must(0, cache.MakeFolder(path))
	file := testkit.Must(os.Create(path))
	defer file.Close()
	testkit.Must(0, unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_RDLCK}))

	run := func(photos []int) (missed int) {
		shelf := Open("recipe", false, func(message string) { t.Error(message) })
		defer shelf.Close()
		_, missed = entriesOf(t, shelf, photos)
		return missed
	}
	const workers, each = 4, 20
	all := seq.UpTo(workers * each)
	var runs sync.WaitGroup
	for worker := range workers {
		runs.Go(func() {
			for _, photo := range all[worker*each : (worker+1)*each] {
				run([]int{photo})
			}
		})
	}
	runs.Wait()
	if missed := run(all); missed > 0 {
		t.Errorf("%d of %d photos were not kept", missed, len(all))
	}
}
