package bridge

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"runtime"
	"strings"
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
	run      Runner
	datasets *lru.Cache[string, *facefold.Dataset]
	models   *lru.Cache[string, *facefold.Model]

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
func Serve(ctx context.Context, in io.Reader, out io.Writer, shared []byte, run Runner) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &server{run: run, datasets: must.Get(lru.New[string, *facefold.Dataset](1)), models: must.Get(lru.New[string, *facefold.Model](8)), out: bufio.NewWriterSize(out, 1<<16)}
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

func (s *server) answer(ctx context.Context, request *message) (*message, error) {
	answer, known := map[string]operation{
		"find_photos": findPhotos, "embed": withBody(s.embed), "read_features": withBody(s.readFeatures),
		"fit": s.onDataset(s.fit), "suggest": s.onDataset(suggest), "audit": s.onDataset(audit),
		"command": withBody(s.command), "write_table": withBody(writeTable),
		"open": withBody(s.open), "save": saveModel, "predict": withBody(s.predict), "entropy": withBody(estimateEntropy),
	}[request.Kind]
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

// withBody decodes the body of a request for its operation.
func withBody[Body any](answer func(context.Context, Body, *message) (*message, error)) operation {
	return func(ctx context.Context, request *message) (*message, error) {
		var body Body
		decoder := json.NewDecoder(bytes.NewReader(request.Body))
		decoder.DisallowUnknownFields() // a misspelt parameter
		if err := decoder.Decode(&body); err != nil {
			if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
				err = fmt.Errorf("%s cannot be this %s: it takes a value of type %v", wrong.Field, wrong.Value, wrong.Type)
			}
			return nil, err
		}
		return answer(ctx, body, request)
	}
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
		reply, _ = newMessage("error", map[string]string{"class": exceptionFor(err), "text": asArguments(err.Error())}) // strings always encode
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

// asArguments turns the names of the library's options into those of Python's arguments.
var asArguments = strings.NewReplacer("FeatureOptions.Var", "var", "FeatureOptions.Transpose", "transpose", "Settings.Encoder", "encoder", "Settings.Crop", "crop", "Settings.Precision", "precision").Replace

var flagName = regexp.MustCompile(`(^|[\s(\[])--[a-z][a-z-]*`)

// asKeywords turns flags into the keywords of Python's functions.
func asKeywords(text string) string {
	return flagName.ReplaceAllStringFunc(text, strings.NewReplacer("--", "", "-", "_").Replace)
}

// ErrNoOption is wrapped by a [Runner]'s error for an option that the command lacks.
var ErrNoOption = errors.New("takes no keyword")

// exceptionFor names the Python exception that an error becomes.
func exceptionFor(err error) string {
	_, aboutFile := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, errForgotten):
		return "LookupError"
	case errors.Is(err, ErrNoOption):
		return "TypeError"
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
