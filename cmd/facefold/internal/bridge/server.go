package bridge

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"runtime"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"facefold"
	"facefold/internal/atomicfile"
	"facefold/internal/memory"
	"facefold/internal/must"
)

// heartbeat is how often Python hears of progress. It also gives Python the chance to notice Ctrl-C on Windows.
const heartbeat = 200 * time.Millisecond

type server struct {
	operations map[string]operation
	datasets   *lru.Cache[string, *facefold.Dataset]
	models     *lru.Cache[string, *facefold.Model]

	mutex    sync.Mutex // guards what follows
	out      *bufio.Writer
	progress progress
}

// progress has no task if the work cannot be counted.
type progress struct {
	Task  string `json:"task"`
	Unit  string `json:"unit"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
}

// Serve answers requests until in ends, which also interrupts the one at hand.
// shared is nil, or from [MapShared].
func Serve(ctx context.Context, in io.Reader, out io.Writer, shared []byte) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := newServer(out)
	// Never touched, so it takes no memory. Without it the collector runs all the time on a heap this small.
	ballast := make([]byte, 16<<20)
	defer runtime.KeepAlive(ballast)
	answers := make(chan func() (*message, error), 1)
	go func() {
		for reader := bufio.NewReaderSize(in, 1<<16); ctx.Err() == nil; {
			request, err := readMessage(reader, shared)
			switch {
			case request == nil:
				stop(err)
			case err != nil:
				answers <- func() (*message, error) { return nil, err }
			default:
				answers <- func() (*message, error) { return s.answer(ctx, request) }
			}
		}
	}()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case answer := <-answers:
			if err := s.reply(answer); err != nil {
				stop(err)
			}
		}
	}
	if cause := context.Cause(ctx); !errors.Is(cause, io.EOF) {
		return cause
	}
	return nil
}

// operation answers one kind of request.
type operation func(context.Context, *message) (*message, error)

func newServer(out io.Writer) *server {
	s := &server{
		datasets: must.Get(lru.New[string, *facefold.Dataset](1)),
		models:   must.Get(lru.New[string, *facefold.Model](8)),
		out:      bufio.NewWriterSize(out, 1<<16),
	}
	s.operations = map[string]operation{
		"find_photos":   findPhotos,
		"embed":         withBody(s.embed),
		"list_views":    withBody(s.listViews),
		"read_features": withBody(s.readFeatures),
		"fit":           s.onDataset(s.fit),
		"suggest":       s.onDataset(suggest),
		"audit":         s.onDataset(audit),
		"open":          withBody(s.open),
		"save":          saveModel,
		"predict":       withBody(s.predict),
		"entropy":       withBody(estimateEntropy),
		"id_column":     withBody(findIDColumn),
		"names_items":   withBody(namesItems),
		"compared":      withBody(comparedColumns),
	}
	maps.Copy(s.operations, s.taskOperations())
	return s
}

func (s *server) answer(ctx context.Context, request *message) (*message, error) {
	answer, known := s.operations[request.Kind]
	if !known {
		return nil, fmt.Errorf("unknown request %q", request.Kind)
	}
	return answer(ctx, request)
}

// errForgotten makes Python repeat its request in full.
var errForgotten = errors.New("forgotten")

func recall[T any](recent *lru.Cache[string, *T], key string) (*T, error) {
	if value, found := recent.Get(key); found {
		return value, nil
	}
	return nil, errForgotten
}

// reply sends progress while it waits for the answer, and then that.
func (s *server) reply(answer func() (*message, error)) error {
	s.setProgress(progress{})
	done := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for beats := time.Tick(heartbeat); ; {
			select {
			case <-done:
				return
			case <-beats:
				s.tell("progress", &s.progress)
			}
		}
	})
	reply, err := answer()
	close(done)
	beating.Wait()
	if err != nil {
		exception := map[string]string{"class": exceptionFor(err), "text": inPython(err.Error())}
		reply, _ = newMessage("error", exception) // strings always encode
	}
	return reply.write(s.out)
}

func (s *server) setProgress(now progress) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.progress = now
}

// tell sends a message ahead of the answer, whose writing reports any failure.
func (s *server) tell(kind string, body any) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if m, err := newMessage(kind, body); err == nil {
		_ = m.write(s.out)
	}
}

// exceptionFor names the Python exception that an error becomes.
func exceptionFor(err error) string {
	_, aboutFile := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, errForgotten):
		return "LookupError"
	case errors.Is(err, fs.ErrNotExist):
		return "FileNotFoundError"
	case errors.Is(err, fs.ErrPermission):
		return "PermissionError"
	case aboutFile, errors.Is(err, atomicfile.ErrInUse):
		return "OSError"
	case errors.Is(err, memory.ErrTooLarge):
		return "MemoryError"
	}
	return "ValueError"
}
