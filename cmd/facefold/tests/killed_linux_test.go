package tests

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"facefold/internal/testkit"
)

func TestKilledSelectAndStarsLeaveWholeFiles(t *testing.T) {
	u, scores := newUser(t), []byte("id,score\n")
	content := func(name string) []byte { return bytes.Repeat([]byte(filepath.Base(name)), 20_000) }
	for i := range 60 {
		name := fmt.Sprintf("%02d.jpg", i)
		u.write("photos/"+name, content(name))
		scores = fmt.Appendf(scores, "%s,%d\n", name, i)
	}
	u.write("scores.csv", scores)
	for pattern, line := range map[string]string{"photos/*.xmp": "stars photos --scores scores.csv", "best/*.jpg": "select photos --scores scores.csv --top 60 --keep-duplicates --copy-to best"} {
		written := func() []string { return testkit.Must(filepath.Glob(u.path(pattern))) }
		for _, enough := range []int{1, 20, 40} {
			p := u.command("exec facefold %s", line)
			check(p.Start())
			for deadline := time.Now().Add(time.Minute); len(written()) < enough && time.Now().Before(deadline); {
				time.Sleep(100 * time.Microsecond)
			}
			_ = p.Process.Kill() // it may have finished
			_ = p.Wait()
			for _, path := range written() {
				if data := read(path); !bytes.Equal(data, content(path)) && !bytes.HasSuffix(data, []byte("<?xpacket end=\"w\"?>\n")) {
					t.Fatalf("%s is not whole", path)
				}
			}
		}
		if u.run("facefold %s", line); len(written()) != 60 {
			t.Errorf("%s left %d files", line, len(written()))
		}
	}
}
