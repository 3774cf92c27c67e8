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
	"runtime"
	"sync"
	"time"

	"facefold/internal/memory"
	"facefold/score"
)

// heartbeat is how often Python hears of progress. It also gives Python the chance to notice Ctrl-C on Windows.
const heartbeat = 200 * time.Millisecond

type server struct {
	fits   *recent[[]*score.Fit]
	models *recent[*score.Model]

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
	s := &server{fits: newRecent[[]*score.Fit](1), models: newRecent[*score.Model](8), out: bufio.NewWriterSize(out, 1<<16)}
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

func (s *server) answer(ctx context.Context, request *message) (*message, error) {
	switch request.Kind {
	case "find_photos":
		return findPhotos(ctx, request)
	case "embed":
		return call(ctx, request, s.embed)
	case "read_features":
		return call(ctx, request, s.readFeatures)
	case "fit":
		return call(ctx, request, s.fit)
	case "suggest":
		return call(ctx, request, s.suggest)
	case "audit":
		return call(ctx, request, s.audit)
	case "open":
		return call(ctx, request, s.open)
	case "save":
		return saveModel(request)
	case "predict":
		return call(ctx, request, s.predict)
	case "entropy":
		return call(ctx, request, estimateEntropy)
	}
	return nil, fmt.Errorf("unknown request %q", request.Kind)
}

// call decodes the body of a request for its operation.
func call[Body any](ctx context.Context, request *message, operation func(context.Context, Body, *message) (*message, error)) (*message, error) {
	var body Body
	decoder := json.NewDecoder(bytes.NewReader(request.Body))
	decoder.DisallowUnknownFields() // a misspelt parameter
	if err := decoder.Decode(&body); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("%s cannot be this %s: it takes a value of type %v", wrong.Field, wrong.Value, wrong.Type)
		}
		return nil, err
	}
	return operation(ctx, body, request)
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
		reply, _ = newMessage("error", map[string]string{"class": exceptionFor(err), "text": err.Error()}) // strings always encode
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
	case aboutFile:
		return "OSError"
	case errors.Is(err, memory.ErrTooLarge):
		return "MemoryError"
	}
	return "ValueError"
}
