// Package hub gets pinned parts of files on the Hugging Face hub: from the
// user's own folders if they are there, otherwise by a download that resumes.
// It hands out no byte that has not matched its SHA-256.
package hub

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"facefold/internal/atomicfile"
	"facefold/internal/cache"
)

// Part is a stretch of a file on the hub, or all of it.
type Part struct {
	Repository, Revision, File string
	Offset, Size               int64
	SHA256                     string // of the stretch
	Name                       string // of the stretch as a file of its own
}

// Options says whom to tell about the work. Neither field may be nil.
type Options struct {
	Progress func(done, total int64)
	Warn     func(message string)
}

// Get returns the part's bytes, which the caller closes.
func (p Part) Get(ctx context.Context, options Options) (cache.Mapped, error) {
	for _, path := range p.suppliedPaths() {
		mapped, err := p.open(path)
		if err == nil {
			return mapped, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			options.Warn(fmt.Sprintf("not using %s as %s of %s: %v", path, p.File, p.Repository, err))
		}
	}
	mapped, err := p.fromCache(ctx, options)
	if err != nil && ctx.Err() == nil {
		remedy := "run this again to continue"
		if errors.Is(err, errOffline) {
			remedy = "unset it"
		}
		const format = "cannot download %s of %s: %w; %s, or save %s%s in a folder and set FACEFOLD_MODELS to that folder"
		err = fmt.Errorf(format, p.File, p.Repository, err, remedy, officialEndpoint, p.urlPath())
	}
	return mapped, err
}

func (p Part) urlPath() string { return "/" + path.Join(p.Repository, "resolve", p.Revision, p.File) }

// suppliedPaths lists where the user may have put the part or its whole file.
func (p Part) suppliedPaths() []string {
	var paths []string
	if folder := cache.PathIn("FACEFOLD_MODELS"); folder != "" {
		paths = append(paths, filepath.Join(folder, path.Base(p.Repository), p.File), filepath.Join(folder, p.Name))
		if p.File != p.Name {
			paths = append(paths, filepath.Join(folder, p.File))
		}
	}
	return append(paths, filepath.Join(hubCache(), "models--"+strings.ReplaceAll(p.Repository, "/", "--"), "snapshots", p.Revision, p.File))
}

// open maps the part from a file that holds it alone, or from its whole file.
func (p Part) open(path string) (cache.Mapped, error) {
	info, err := os.Stat(path)
	if err != nil {
		return cache.Mapped{}, fs.ErrNotExist // or out of reach, which comes to the same
	}
	offset := p.Offset
	if info.Size() == p.Size {
		offset = 0
	}
	mapped, err := cache.Map(path, offset, p.Size)
	if err != nil {
		return cache.Mapped{}, err
	}
	if err := p.verify(mapped.Bytes); err != nil {
		mapped.Close()
		return cache.Mapped{}, err
	}
	return mapped, nil
}

var errWrongBytes = errors.New("its bytes are not the pinned ones (the SHA-256 differs)")

func (p Part) verify(data []byte) error {
	if sum := sha256.Sum256(data); hex.EncodeToString(sum[:]) != p.SHA256 {
		return errWrongBytes
	}
	return nil
}

var errOffline = errors.New("HF_HUB_OFFLINE is set")

// fromCache returns the cache's copy of the part, downloading it if need be.
// Of two processes that need it, one downloads and the other waits.
func (p Part) fromCache(ctx context.Context, options Options) (cache.Mapped, error) {
	path, err := cache.Weights.Path(p.Name)
	if mapped, err := p.open(path); err == nil {
		return mapped, nil
	}
	if isSet("HF_HUB_OFFLINE") {
		return cache.Mapped{}, errOffline
	}
	if err == nil {
		err = cache.MakeFolder(path)
	}
	var unlock func()
	if err == nil {
		unlock, err = atomicfile.Lock(ctx, path)
	}
	if err != nil && ctx.Err() != nil {
		return cache.Mapped{}, ctx.Err()
	}
	if err != nil {
		options.Warn(cache.Unwritable(err))
		return p.intoMemory(ctx, options)
	}
	defer unlock()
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
