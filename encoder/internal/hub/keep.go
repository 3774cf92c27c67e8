package hub

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"time"

	"github.com/gofrs/flock"

	"facefold/encoder/internal/cache"
)

// fromCache returns the cache's copy of the part, downloading it if need be.
// Of two processes that need it, one downloads and the other waits.
func (p Part) fromCache(ctx context.Context, options Options) (cache.Mapped, error) {
	path, err := cache.Weights.Path(p.Name)
	if mapped, err := p.open(path); err == nil {
		return mapped, nil
	}
	if isSet("HF_HUB_OFFLINE") {
		return cache.Mapped{}, errors.New("HF_HUB_OFFLINE is set")
	}
	lock := flock.New(path + ".lock")
	if err == nil {
		err = cache.MakeFolder(path)
	}
	if err == nil {
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	if ctx.Err() != nil {
		return cache.Mapped{}, errors.Join(ctx.Err(), lock.Unlock())
	}
	if err != nil {
		options.Warn(cache.Unwritable(err))
		return p.intoMemory(ctx, options)
	}
	defer lock.Close()
	if mapped, err := p.open(path); err == nil {
		return mapped, nil
	}
	if err := p.intoFile(ctx, path, options); err != nil {
		return cache.Mapped{}, err
	}
	return cache.Map(path, 0, p.Size)
}

func (p Part) intoMemory(ctx context.Context, options Options) (cache.Mapped, error) {
	data := bytes.NewBuffer(make([]byte, 0, p.Size))
	if err := p.download(ctx, data, 0, options); err != nil {
		return cache.Mapped{}, err
	}
	return cache.Mapped{Bytes: data.Bytes()}, p.verify(data.Bytes())
}

// intoFile completes the draft that an earlier run may have left, and gives it its name once it is verified.
func (p Part) intoFile(ctx context.Context, path string, options Options) error {
	draft, err := os.OpenFile(path+".partial", os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	had, err := draft.Seek(0, io.SeekEnd)
	if err == nil {
		err = p.download(ctx, draft, had, options)
	}
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	mapped, err := cache.Map(draft.Name(), 0, p.Size)
	if err != nil {
		return err
	}
	err = p.verify(mapped.Bytes)
	mapped.Close()
	if err == nil && had <= p.Size {
		return os.Rename(draft.Name(), path)
	}
	if removeErr := os.Remove(draft.Name()); removeErr != nil || had == 0 {
		return errors.Join(err, removeErr)
	}
	return p.intoFile(ctx, path, options) // the fault may have been in the old bytes
}
