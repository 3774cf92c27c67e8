package workspace

import (
	"fmt"
	"hash/maphash"
	"time"

	"facefold/internal/seq"
	"facefold/library"
	"facefold/library/project"
	"facefold/photo"
)

// watch looks at the folder now and then while a page is open, and reopens it when it has changed.
// Looking works on network disks too, which send no notice of a change.
func (w *Workspace) watch() {
	const (
		shortestPause = 500 * time.Millisecond
		pausesPerLook = 10
		// While a card is being copied in, the folder is never still. Each reopening costs a fit.
		longestWait = 30 * time.Second
	)
	var last uint64
	var changedAt time.Time
	for pause := shortestPause; w.awaitPage(pause); {
		start := time.Now()
		now, isCurrent, err := w.look()
		pause = max(shortestPause, pausesPerLook*time.Since(start))
		switch {
		case err != nil || isCurrent:
			w.setTrouble(err)
			changedAt = time.Time{}
		case changedAt.IsZero():
			changedAt, pause = start, shortestPause
		case now == last || time.Since(changedAt) > longestWait:
			_ = w.Reopen() // the status tells of a failure
			changedAt = time.Time{}
		}
		last = now
	}
}

// awaitPage pauses, and then waits until a page asks for the status. It returns false if the workspace ends first.
func (w *Workspace) awaitPage(pause time.Duration) bool {
	select {
	case <-time.After(pause):
	case <-w.ctx.Done():
	}
	select {
	case <-w.asked:
	case <-w.ctx.Done():
	}
	return w.ctx.Err() == nil
}

// look returns the version of the folder, and whether the present edition has it.
func (w *Workspace) look() (version uint64, isCurrent bool, err error) {
	err = w.do(func(e *edition) error {
		known := e.version()
		lib, err := library.Open(w.ctx, []string{w.request.Folder}, library.Options{Project: w.request.Options.Project})
		if err != nil {
			return err
		}
		files, err := lib.Files()
		var its *project.Project
		if projects := lib.Projects(); len(projects) > 0 {
			its = projects[0]
		}
		version = versionOf(files, its)
		isCurrent = version == known
		return err
	})
	return version, isCurrent, err
}

var versionSeed = maphash.MakeSeed()

// versionOf changes with any of the photos or their sidecars, and with the settings of the project, which may be nil.
func versionOf(files []photo.File, p *project.Project) uint64 {
	var hash maphash.Hash
	hash.SetSeed(versionSeed)
	paths := pathsOf(files)
	companions, _ := photo.FindCompanions(paths) // a folder that cannot be listed will fail the next look
	for _, own := range companions {
		paths = append(paths, own.Sidecars...)
	}
	for _, path := range paths {
		version, _ := library.FileVersion(path) // one that cannot be read has its own
		maphash.WriteComparable(&hash, version)
		hash.WriteString(path)
	}
	if p != nil {
		settings := p.Settings
		settings.Scale = nil
		fmt.Fprint(&hash, settings, p.Scale)
	}
	return hash.Sum64()
}

func pathsOf(files []photo.File) []string {
	return seq.Map(files, func(file photo.File) string { return file.Path })
}
