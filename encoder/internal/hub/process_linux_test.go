package hub

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"facefold/internal/cache"
	"facefold/internal/testkit"
)

const childVariable = "FACEFOLD_TEST_DOWNLOADER"

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) != "" {
		download()
	}
	m.Run()
}

// download is the whole life of a child process. It prints a dot for each write.
func download() {
	_, err := part.Get(context.Background(), Options{Progress: func(_, _ int64) { fmt.Print(".") }})
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// downloader is a process whose files cannot pass the limit, in blocks of 512 bytes, as on a full disk.
func downloader(limit any) *exec.Cmd {
	child := exec.Command("sh", "-c", fmt.Sprintf(`ulimit -f %v; exec "$0"`, limit), os.Args[0])
	child.Env = append(os.Environ(), childVariable+"=1")
	return child
}

func TestKillsAndFullDisksCostNoByte(t *testing.T) {
	const rounds = 8
	random, asked, sent := testkit.Random(2), make(chan string, 1), make(chan int, 1)
	mockHub(t, func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Header.Get("Range")
		serveFile(&limited{w, <-sent, func() { <-r.Context().Done() }}, r)
	})
	path, kept := testkit.Must(cache.Weights.Path(part.Name)), int64(0)
	wantResumed := func() {
		if got, want := <-asked, fmt.Sprintf("bytes=%d-169999", part.Offset+kept); got != want {
			t.Errorf("asked for %s, want %s", got, want)
		}
	}
	for range rounds {
		sent <- 1 + random.IntN(5000)
		child := downloader("unlimited")
		dots := testkit.Must(child.StdoutPipe())
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		testkit.Must(dots.Read(make([]byte, 1)))
		_, _ = child.Process.Kill(), child.Wait()
		wantResumed()
		kept = testkit.Must(os.Stat(path + ".partial")).Size()

		sent <- len(file)
		if said, _ := downloader(kept/512 + 1 + random.Int64N(8)).CombinedOutput(); !strings.Contains(string(said), "file too large") {
			t.Fatalf("a failed write gave %q", said)
		}
		wantResumed()
		kept = testkit.Must(os.Stat(path + ".partial")).Size()
		if _, err := os.Stat(path); err == nil {
			t.Fatal("half a download has the name of a whole one")
		}
	}
	sent <- len(file)
	mustGet(t)
	wantResumed()
}
