package tests

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"facefold/internal/testkit"
)

const embedPixels = "exec facefold embed photos --encoder pixels -o "

func TestProcessesShareOneCache(t *testing.T) {
	u := newUser(t)
	u.drawPhotos(40, 64)
	u.run(embedPixels + "alone.npz")
	for range attempts() / 2 {
		u.useCache(t.TempDir())
		u.run("(%[1]s a.npz) & a=$!; (%[1]s b.npz) & b=$!; (%[1]s b.npz) && wait $a && wait $b && (%[1]s cached.npz)", embedPixels)
		for _, name := range []string{"a.npz", "b.npz", "cached.npz"} {
			if !bytes.Equal(read(u.path(name)), read(u.path("alone.npz"))) {
				t.Fatalf("%s differs from what one process gives", name)
			}
		}
	}
}

func TestARerunKeepsWhatAKilledRunEmbedded(t *testing.T) {
	u, cache := newUser(t), t.TempDir()
	u.useCache(cache)
	const photos = 200
	u.drawPhotos(photos, 128)
	rows := func() (count int) {
		for _, path := range testkit.Must(filepath.Glob(cache + "/*catalogue/segments/*/0")) {
			count += int(testkit.Must(os.Stat(path)).Size()) / (4 * 64 * 64)
		}
		return count
	}
	await := func(count int) {
		for deadline := time.Now().Add(time.Minute); rows() < count && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
	}
	p := u.command(embedPixels + "x.npz")
	check(p.Start())
	await(20)
	// A kill loses the last second's work, so one passes here. The process may have ended already.
	_ = p.Process.Signal(syscall.SIGSTOP)
	time.Sleep(1200 * time.Millisecond)
	safe := rows()
	_ = p.Process.Signal(syscall.SIGCONT)
	await(min(safe+5, photos))
	_ = p.Process.Kill()
	_ = p.Wait()

	before := rows()
	u.run("GOMAXPROCS=2 " + embedPixels + "x.npz")
	if again := rows() - before; safe+5 < photos && again > photos-safe {
		t.Errorf("%d of %d photos were embedded again, though %d were done a second before the kill", again, photos, safe)
	}
	u.useCache(t.TempDir())
	if u.run(embedPixels + "fresh.npz"); !bytes.Equal(read(u.path("x.npz")), read(u.path("fresh.npz"))) {
		t.Error("the features differ from those of a run that was not killed")
	}
}

func TestAReadOnlyHomeCostsOnlyTheCache(t *testing.T) {
	u := newUser(t)
	u.drawPhotos(4, 64)
	u.run(embedPixels + "want.npz")
	check(os.Mkdir(u.path("home"), 0o555))
	check(os.Chmod(u.folder, 0o777))
	check(os.Chmod(filepath.Dir(u.folder), 0o755))
	p := u.command("unset FACEFOLD_CACHE XDG_CACHE_HOME; HOME=$PWD/home " + embedPixels + "got.npz")
	if os.Geteuid() == 0 { // whom no permission stops
		const nobody = 65534
		p.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	if err := p.Run(); err != nil || strings.Count(p.stderr.String(), "FACEFOLD_CACHE") != 1 {
		t.Fatalf("want success and one warning, got %v\n%s", err, &p.stderr)
	}
	if !bytes.Equal(read(u.path("got.npz")), read(u.path("want.npz"))) {
		t.Error("the features differ")
	}
}

func TestAFullStandardOutputIsAFailure(t *testing.T) {
	u := newUser(t)
	u.write("points.csv", points(testkit.Random(1), 30, 2))
	u.fail("no space left on device", "facefold suggest points.csv -n 3 >/dev/full")
}

// npyFile writes a float32 array of zeros, which takes no room on disk.
func (u *user) npyFile(name string, rows, columns int64) {
	header := fmt.Sprintf("%-117s\n", fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%d, %d), }", rows, columns))
	u.write(name, []byte("\x93NUMPY\x01\x00\x76\x00"+header))
	check(os.Truncate(u.path(name), 128+4*rows*columns))
}

// pngHeader returns the start of a colour PNG of the given side.
func pngHeader(side uint32) []byte {
	chunk := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte("IHDR"), side), side), 8, 2, 0, 0, 0)
	return binary.BigEndian.AppendUint32(append([]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\x0d"), chunk...), crc32.ChecksumIEEE(chunk))
}

func TestWhatIsTooLargeIsRefusedAtOnceUnderAMemoryCap(t *testing.T) {
	u := newUser(t)
	u.write("points.csv", points(testkit.Random(1), 30, 2))
	u.write("ratings.csv", []byte("id,rating\n0,1\n1,2\n2,3\n3,4\n4,5\n"))
	u.npyFile("large.npy", 4_000_000, 768)
	u.npyFile("long.npy", 3_000_000_000, 1)
	u.npyFile("wide.npy", 2, 2_000_000_000)
	u.write("huge.png", pngHeader(60_000))
	u.write("large.png", pngHeader(15_000))
	for _, name := range []string{"film.jpg", "film.csv", "film.xlsx", "film.facefold", "film.gallery"} { // large files under the wrong name
		u.write(name, nil)
		check(os.Truncate(u.path(name), 8<<30))
	}
	for line, phrase := range map[string]string{
		"score large.npy --ratings ratings.csv":     "not enough memory",
		"entropy long.npy":                          "limit",
		"entropy wide.npy":                          "limit",
		"embed huge.png --encoder pixels -o x.npz":  "pixels",
		"embed large.png --encoder pixels -o x.npz": "not enough memory",
		"embed film.jpg --encoder pixels -o x.npz":  "film.jpg",
		"entropy film.csv":                          "film.csv",
		"score points.csv --ratings film.csv":       "film.csv",
		"score points.csv --ratings film.xlsx":      "film.xlsx",
		"predict film.facefold points.csv":          "not a facefold model",
		"identify film.gallery points.csv":          "not a facefold gallery",
	} {
		t.Run(line, func(t *testing.T) {
			// Go reserves over 1 GiB of addresses before it holds anything.
			state := (&user{t, u.folder, u.env}).fail(phrase, "ulimit -v %d; exec facefold %s", 5<<19, line).ProcessState
			if spent := state.UserTime() + state.SystemTime(); spent > time.Second { // a busy machine does not stretch this
				t.Errorf("it took %v of CPU time", spent)
			}
		})
	}
}
