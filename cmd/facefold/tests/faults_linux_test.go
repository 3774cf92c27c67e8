package tests

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"facefold/internal/testkit"
)

// job is a command that writes one file, out/NAME, and gives the same bytes each time.
type job struct {
	*user
	line, output string
	random       *rand.Rand
	before, want []byte // the file before the command, and after it
	took         time.Duration
}

// eachJob runs a test on an embedding run, and on writes of a model, a table and a gallery.
func eachJob(t *testing.T, test func(*job)) {
	for _, kind := range []struct{ output, line string }{
		{"features.npz", "embed photos --encoder pixels -o out/features.npz --force"},
		{"model.facefold", "score points.csv --ratings ratings.csv --method ridge --save out/model.facefold --force >/dev/null"},
		{"scores.csv", "predict first.facefold many.csv -o out/scores.csv --force"},
		{"people.gallery", "enroll out/people.gallery photos --encoder pixels"},
	} {
		t.Run(kind.output, func(t *testing.T) {
			j := &job{user: newUser(t), line: "exec facefold " + kind.line, output: "out/" + kind.output, random: testkit.Random(1)}
			j.prepare()
			start := time.Now()
			j.run("%s", j.line)
			j.took, j.want = time.Since(start), read(j.path(j.output))
			test(j)
		})
	}
}

func (j *job) prepare() {
	j.before = []byte("the result of an earlier run")
	j.write(j.output, j.before)
	if !strings.Contains(j.line, "photos") {
		j.write("points.csv", points(j.random, 60, 40))
		j.write("many.csv", points(j.random, 3000, 40))
		j.write("ratings.csv", bytes.Replace(points(j.random, 30, 1), []byte("x0"), []byte("rating"), 1))
		j.run("facefold score points.csv --ratings ratings.csv --method ridge --save first.facefold")
		return
	}
	for i, face := range j.drawPhotos(24, 64) {
		j.write(fmt.Sprintf("photos/person%d/%s", i/4, face.Name), read(j.path("photos/"+face.Name)))
		check(os.Remove(j.path("photos/" + face.Name)))
	}
	if strings.Contains(j.line, "enroll") { // an update, which must leave the old gallery whole
		j.run("rm %s; mv photos/person5 .; (%s); mv person5 photos", j.output, j.line)
		j.before = read(j.path(j.output))
	}
}

func points(random *rand.Rand, rows, columns int) []byte {
	text := []byte("id")
	for column := range columns {
		text = fmt.Appendf(text, ",x%d", column)
	}
	for row := range rows {
		text = fmt.Appendf(text, "\nitem%d", row)
		for range columns {
			text = fmt.Appendf(text, ",%.3f", random.NormFloat64())
		}
	}
	return text
}

// attempts is how many random points each fault is tried at.
func attempts() int {
	if os.Getenv("FACEFOLD_TEST_SLOW") != "" {
		return 16
	}
	return 2
}

// restart puts back the old file, and empties the cache.
func (j *job) restart() {
	j.write(j.output, j.before)
	j.useCache(j.TempDir())
}

// drafts lists the hidden files of a write that has not ended, with those in a staged file's folder.
func (j *job) drafts() []string {
	beside := testkit.Must(filepath.Glob(j.path("out/.*.partial*")))
	return append(beside, testkit.Must(filepath.Glob(j.path("out/.*.partial*/.*.partial")))...)
}

func (j *job) wantOldOrNew() {
	j.Helper()
	if got := read(j.path(j.output)); !bytes.Equal(got, j.before) && !bytes.Equal(got, j.want) {
		j.Fatalf("%s is neither the old file nor the new: %d bytes", j.output, len(got))
	}
}

func (j *job) wantARerunToFinish() {
	j.Helper()
	j.run("%s", j.line)
	if !bytes.Equal(read(j.path(j.output)), j.want) || j.drafts() != nil {
		j.Fatalf("the rerun gave another file, or left the drafts %q", j.drafts())
	}
}

// signalled starts the command and signals it: at a random moment, or else as
// soon as it has begun to write, which a random moment would seldom hit.
func (j *job) signalled(signal syscall.Signal, inWrite bool) *process {
	p := j.command("%s", j.line)
	check(p.Start())
	ended := make(chan bool, 1)
	go func() { ended <- p.Wait() == nil }()
	if !inWrite {
		time.Sleep(time.Duration(j.random.Int64N(int64(j.took))))
	}
	for enough := 1 + j.random.Int64N(int64(len(j.want))); inWrite && len(ended) == 0 && !j.hasDraftOf(enough); {
		time.Sleep(20 * time.Microsecond)
	}
	_ = p.Process.Signal(signal) // it may have ended already
	<-ended
	return p
}

func (j *job) hasDraftOf(size int64) bool {
	for _, draft := range j.drafts() {
		if info, err := os.Stat(draft); err == nil && !info.IsDir() && info.Size() >= size {
			return true
		}
	}
	return false
}

func TestAKillLeavesTheOldFileOrTheNew(t *testing.T) {
	eachJob(t, func(j *job) {
		caught := 0
		for attempt := range attempts() {
			j.restart()
			j.signalled(syscall.SIGKILL, attempt%2 == 0)
			j.wantOldOrNew()
			caught += min(len(j.drafts()), 1)
			j.wantARerunToFinish()
		}
		j.Logf("%d of %d kills came in the middle of the write", caught, attempts())
	})
}

func TestAnInterruptLeavesNothingBehind(t *testing.T) {
	eachJob(t, func(j *job) {
		for attempt := range attempts() {
			j.restart()
			p := j.signalled(syscall.SIGINT, attempt%2 == 0)
			j.wantOldOrNew()
			if p.ProcessState.ExitCode() > 0 && !strings.Contains(p.stderr.String(), "interrupted") || j.drafts() != nil {
				j.Fatalf("%v, drafts %q\n%s", p.ProcessState, j.drafts(), &p.stderr)
			}
		}
		j.wantARerunToFinish()
	})
}

// A limit on the size of files fails a write at a chosen byte, as a full disk does, and needs no privilege.
func TestAFailedWriteKeepsTheOldFile(t *testing.T) {
	eachJob(t, func(j *job) {
		for range attempts() {
			j.restart()
			j.fail("writing "+j.output, "ulimit -f %d; %s", j.random.IntN(len(j.want)-1)/1024, j.line)
			if !bytes.Equal(read(j.path(j.output)), j.before) || j.drafts() != nil {
				j.Fatalf("the old file changed, or the drafts %q were left", j.drafts())
			}
		}
		j.wantARerunToFinish()
	})
}

func TestADiskThatFillsUnderTheCacheAndTheOutput(t *testing.T) {
	eachJob(t, func(j *job) {
		disk := j.path("out")
		if err := syscall.Mount("tmpfs", disk, "tmpfs", 0, ""); err != nil {
			j.Skip("cannot mount a small disk: ", err)
		}
		defer func() { check(syscall.Unmount(disk, syscall.MNT_DETACH)) }()
		resize := func(size int) {
			check(syscall.Mount("tmpfs", disk, "tmpfs", syscall.MS_REMOUNT, fmt.Sprint("size=", size)))
		}
		j.useCache(j.path("out/cache"))
		for range attempts() / 2 {
			check(os.RemoveAll(j.path("out/cache")))
			j.write(j.output, j.before)
			resize(len(j.before) + j.random.IntN(max(len(j.want)-4096, 1)))
			j.fail("no space left on device", "%s", j.line)
			j.wantOldOrNew()
			resize(1 << 26)
			j.wantARerunToFinish()
		}
	})
}
