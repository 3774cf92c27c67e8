package hub

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"facefold/internal/cache"
	"facefold/internal/testkit"
)

var (
	file = func() []byte {
		random, data := testkit.Random(1), make([]byte, 200_000)
		for i := range data {
			data[i] = byte(random.Uint32())
		}
		return data
	}()
	wanted = file[70_000:170_000]
	part   = Part{"maker/model", "abc", "model.bin", 70_000, 100_000, fmt.Sprintf("%x", sha256.Sum256(wanted)), "middle.bin"}
)

func serveFile(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(file))
}

// limited passes on so many bytes of the body, then calls end.
type limited struct {
	http.ResponseWriter
	left int
	end  func()
}

func (l *limited) Write(data []byte) (int, error) {
	n, _ := l.ResponseWriter.Write(data[:min(len(data), l.left)])
	if l.left -= n; n < len(data) {
		_ = http.NewResponseController(l.ResponseWriter).Flush()
		l.end()
		panic(http.ErrAbortHandler)
	}
	return n, nil
}

func answer(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
}

// mockHub answers with each handler in turn, and from then on with the last. It counts the requests.
func mockHub(t *testing.T, handlers ...http.HandlerFunc) *atomic.Int32 {
	firstPause = time.Millisecond
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/maker/model/resolve/abc/model.bin" {
			t.Errorf("asked for %s", r.URL)
		}
		handlers[min(int(requests.Add(1)), len(handlers))-1](w, r)
	}))
	t.Cleanup(server.Close)
	for _, name := range strings.Fields("FACEFOLD_MODELS HF_TOKEN HF_TOKEN_PATH HF_HUB_CACHE HUGGINGFACE_HUB_CACHE HF_HUB_OFFLINE HF_HUB_DOWNLOAD_TIMEOUT HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		t.Setenv(name, "")
	}
	t.Setenv("HF_ENDPOINT", server.URL)
	t.Setenv("HF_HOME", t.TempDir())
	t.Setenv("FACEFOLD_CACHE", t.TempDir())
	return &requests
}

// get fails the test if wrong bytes come back, and returns the warnings and the error.
func get(t *testing.T) (warnings string, err error) {
	mapped, err := part.Get(t.Context(), Options{func(_, _ int64) {}, func(message string) { warnings += message }})
	if err == nil && !bytes.Equal(mapped.Bytes, wanted) {
		t.Error("got wrong bytes")
	}
	mapped.Close()
	return warnings, err
}

func mustGet(t *testing.T) string {
	warnings, err := get(t)
	if err != nil {
		t.Error(err)
	}
	return warnings
}

func put(t *testing.T, path string, data []byte) {
	if err := errors.Join(cache.MakeFolder(path), os.WriteFile(path, data, 0o666)); err != nil {
		t.Fatal(err)
	}
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	mockHub(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("RateLimit", `"resolvers";r=0;t=1`)
		w.WriteHeader(http.StatusTooManyRequests)
	}, serveFile)
	start := time.Now()
	if warnings := mustGet(t); !strings.Contains(warnings, "waits 1s") || time.Since(start) < time.Second {
		t.Errorf("after %v it said %q", time.Since(start), warnings)
	}
}

func TestATildeIsTheHomeFolder(t *testing.T) {
	requests, home := mockHub(t, serveFile), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("HF_HOME", "~/hf")
	put(t, filepath.Join(home, "hf/hub/models--maker--model/snapshots/abc/model.bin"), file)
	if mustGet(t); requests.Load() != 0 {
		t.Error("the hub's own cache was not found")
	}
}

func TestDownloadGetsPastPassingFaults(t *testing.T) {
	cutOff := func(w http.ResponseWriter, r *http.Request) { serveFile(&limited{w, 9000, func() {}}, r) }
	stall := func(w http.ResponseWriter, r *http.Request) {
		serveFile(&limited{w, 9000, func() { <-r.Context().Done() }}, r)
	}
	silence := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	noRanges := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(file) }
	for name, handlers := range map[string][]http.HandlerFunc{
		"no fault":            {serveFile},
		"always cut off":      {cutOff},
		"stalls":              {silence, stall, serveFile},
		"ignores ranges":      {noRanges},
		"ignores them midway": {cutOff, noRanges},
		"busy":                {answer(429), answer(503), serveFile},
	} {
		t.Run(name, func(t *testing.T) {
			requests := mockHub(t, handlers...)
			if name == "stalls" {
				t.Setenv("HF_HUB_DOWNLOAD_TIMEOUT", "0.25")
			}
			mustGet(t)
			first := requests.Load()
			if mustGet(t); requests.Load() != first {
				t.Error("a second run downloaded again")
			}
		})
	}
}

func TestLastingFaultIsNamedAndKeepsNothing(t *testing.T) {
	for cause, handler := range map[string]http.HandlerFunc{
		"403 Forbidden (check HF_TOKEN": answer(403),
		"404":                           answer(404),
		"429":                           answer(429),
		"another range":                 answer(206),
		"cut off":                       answer(200),
		"redirects":                     func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.URL.Path, http.StatusFound) },
		"SHA-256":                       func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, len(file))) },
	} {
		mockHub(t, handler)
		if _, err := get(t); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "FACEFOLD_MODELS") {
			t.Errorf("%s: %v", cause, err)
		}
		if _, size, _ := cache.Weights.Usage(); size != 0 {
			t.Errorf("%s: %d bytes were kept", cause, size)
		}
	}
}

func TestInterruptedDownloadResumes(t *testing.T) {
	var asked string
	mockHub(t,
		func(w http.ResponseWriter, r *http.Request) {
			serveFile(&limited{w, 30_000, func() { <-r.Context().Done() }}, r)
		},
		func(w http.ResponseWriter, r *http.Request) { asked = r.Header.Get("Range"); serveFile(w, r) })
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := part.Get(ctx, Options{Progress: func(done, _ int64) {
		if done == 30_000 {
			interrupt()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if mustGet(t); asked != "bytes=100000-169999" {
		t.Errorf("the second run asked for %s", asked)
	}
}

func TestDamagedCopiesAreReplaced(t *testing.T) {
	for _, name := range []string{part.Name, part.Name + ".partial"} {
		for _, size := range []int{0, 500, len(wanted), len(wanted) + 1} {
			mockHub(t, serveFile)
			put(t, testkit.Must(cache.Weights.Path(name)), make([]byte, size))
			mustGet(t)
		}
	}
}

func TestSuppliedFilesSpareTheDownload(t *testing.T) {
	for path, data := range map[string][]byte{
		"models/model.bin":                                 file,
		"models/model/model.bin":                           file,
		"models/middle.bin":                                wanted,
		"hub/models--maker--model/snapshots/abc/model.bin": file,
	} {
		requests, home := mockHub(t, serveFile), os.Getenv("HF_HOME")
		t.Setenv("FACEFOLD_MODELS", filepath.Join(home, "models"))
		put(t, filepath.Join(home, path), data)
		if mustGet(t); requests.Load() != 0 {
			t.Errorf("%s was not used", path)
		}
		put(t, filepath.Join(home, path), slices.Repeat([]byte{1}, len(data)))
		if warnings := mustGet(t); !strings.Contains(warnings, "SHA-256") {
			t.Errorf("a wrong %s gave the warning %q", path, warnings)
		}
	}
}

func TestOfflineErrorSaysWhichFileToPutWhere(t *testing.T) {
	requests := mockHub(t, serveFile)
	t.Setenv("HF_HUB_OFFLINE", "true")
	_, err := get(t)
	if err == nil || requests.Load() != 0 || !strings.Contains(err.Error(), "https://huggingface.co/maker/model/resolve/abc/model.bin in a folder and set FACEFOLD_MODELS") {
		t.Errorf("%d requests: %v", requests.Load(), err)
	}
}

func TestTokenStaysWithTheHub(t *testing.T) {
	var atHub, elsewhere string
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		elsewhere = r.Header.Get("Authorization")
		serveFile(w, r)
	}))
	defer other.Close()
	mockHub(t, func(w http.ResponseWriter, r *http.Request) {
		atHub = r.Header.Get("Authorization")
		http.Redirect(w, r, other.URL, http.StatusFound)
	})
	t.Setenv("HF_TOKEN", "mock")
	if mustGet(t); atHub != "Bearer mock" || elsewhere != "" {
		t.Errorf("the hub got %q, and the other host %q", atHub, elsewhere)
	}

	t.Setenv("HF_TOKEN", "")
	put(t, filepath.Join(os.Getenv("HF_HOME"), "token"), []byte("saved\n"))
	if token() != "" {
		t.Error("the saved login would go to a mirror")
	}
	if t.Setenv("HF_ENDPOINT", ""); token() != "saved" {
		t.Error("the saved login is not used")
	}
}

func TestRunsSideBySideDownloadOnce(t *testing.T) {
	requests := mockHub(t, serveFile)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() { mustGet(t) })
	}
	if runs.Wait(); requests.Load() != 1 {
		t.Errorf("%d requests", requests.Load())
	}
}

func TestUnwritableCacheOnlyWarns(t *testing.T) {
	mockHub(t, serveFile)
	blocked := filepath.Join(t.TempDir(), "a file")
	put(t, blocked, nil)
	t.Setenv("FACEFOLD_CACHE", blocked)
	if warnings := mustGet(t); !strings.Contains(warnings, "FACEFOLD_CACHE") {
		t.Errorf("warned %q", warnings)
	}
}
