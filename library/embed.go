package library

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"iter"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"facefold/encoder"
	"facefold/internal/filenames"
	"facefold/internal/memory"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/internal/shard"
	"facefold/library/internal/catalogue"
	"facefold/photo"
)

// embedding brings the catalogue up to date for some photos. It has a shelf for each of its makers.
type embedding struct {
	embedder *encoder.Embedder // nil if the makers are no encoders
	makers   []maker
	shelves  []*catalogue.Shelf
	// facts is filled on the way, so that no later job has to read the photos again for those.
	facts  *catalogue.Shelf
	report encoder.Options
	// byproducts and thumbnailSide are what an [Ahead] has asked for.
	byproducts    []*byproduct
	thumbnailSide int
	// decoding has a place for each photo that is in memory at its full size.
	decoding chan struct{}
	// decodings counts the passes over photos.
	decodings atomic.Int64
}

// These bound the memory that huge photos take on a machine with many cores.
const minDecoding, bytesPerDecoding = 8, 2 << 30

// maker computes rows of numbers from photos, as an [encoder.Encoder] does.
type maker interface {
	Recipe() string
	FindsFaces() bool
	Batch() int
	Needs() photo.Needs
	Load(ctx context.Context) error
	Cut(ctx context.Context, source *photo.Source) (encoder.Result, error)
	Run(ctx context.Context, results []encoder.Result) error
}

// plainMaker is part of a maker that has no network to run, and keeps nothing of a face.
type plainMaker struct{}

func (plainMaker) FindsFaces() bool                            { return false }
func (plainMaker) Load(context.Context) error                  { return nil }
func (plainMaker) Run(context.Context, []encoder.Result) error { return nil }

func newEmbedding(embedder *encoder.Embedder, report encoder.Options) *embedding {
	e := newShelving(seq.Map(embedder.Encoders, func(one *encoder.Encoder) maker { return one }), report)
	e.embedder = embedder
	return e
}

func newShelving(makers []maker, report encoder.Options) *embedding {
	e := &embedding{makers: makers, report: report.OrSilent()}
	e.facts = openFacts(e.report.Warn)
	e.decoding = make(chan struct{}, max(minDecoding, memory.Available()/bytesPerDecoding))
	e.shelves = seq.Map(makers, func(one maker) *catalogue.Shelf { return openShelf(one, e.report.Warn) })
	return e
}

func openShelf(one maker, warn func(string)) *catalogue.Shelf {
	recipe := one.Recipe() + ", " + factsRecipe
	if one.FindsFaces() {
		recipe += ", with scores"
	}
	return catalogue.Open(recipe, one.FindsFaces(), warn)
}

func (e *embedding) close() {
	e.facts.Close()
	for _, shelf := range e.shelves {
		shelf.Close()
	}
	for _, b := range e.byproducts {
		b.close()
	}
}

// stock is what is known of a list of photos.
type stock struct {
	files  []photo.File
	keys   []catalogue.Key
	stamps []catalogue.Stamp
	// entries has a list for each shelf, with an entry for each photo.
	entries [][]catalogue.Entry
	// stale lists the photos that must be read, and faults says why one of those cannot be used.
	stale  []int
	faults []error
}

// takeStock finds what the shelves have of the photos. It reads none of them.
func takeStock(ctx context.Context, shelves []*catalogue.Shelf, files []photo.File) (*stock, error) {
	s := &stock{files: files, keys: keysOf(files)}
	s.faults = make([]error, len(files))
	recalled := make(chan [][]catalogue.Entry)
	go func() {
		recalled <- seq.Map(shelves, func(shelf *catalogue.Shelf) []catalogue.Entry { return shelf.Recall(ctx, s.keys) })
	}()
	var err error
	s.stamps, err = stampsOf(ctx, files)
	if s.entries = <-recalled; err != nil {
		return nil, err
	}
	isStale := make([]bool, len(files))
	err = parallel.Blocks(ctx, len(files), photosPerTask, func(from, to int) {
		for i := from; i < to; i++ {
			isStale[i] = slices.ContainsFunc(s.entries, func(entries []catalogue.Entry) bool {
				return s.stamps[i] == 0 || entries[i].Stamp != s.stamps[i] || !entries[i].IsWhole()
			})
		}
	})
	s.stale = seq.Where(len(files), func(i int) bool { return isStale[i] })
	return s, err
}

const photosPerTask = 256

// stampsOf gives a photo in a shard the stamp of that.
func stampsOf(ctx context.Context, files []photo.File) ([]catalogue.Stamp, error) {
	stamps := make([]catalogue.Stamp, len(files))
	return stamps, parallel.Blocks(ctx, len(files), photosPerTask, func(from, to int) {
		for i := from; i < to; i++ {
			onDisk, _ := shard.Split(files[i].Path)
			stamps[i] = catalogue.StampOf(onDisk)
		}
	})
}

func keysOf(files []photo.File) []catalogue.Key {
	folders := map[string]string{}
	return seq.Map(files, func(file photo.File) catalogue.Key {
		folder, name := shard.Split(file.Path)
		if name == "" {
			folder, name = filepath.Split(file.Path)
		}
		if folders[folder] == "" {
			folders[folder] = catalogue.FolderKey(folder)
		}
		return catalogue.Key{Folder: folders[folder], Name: name}
	})
}

// refresh reads the stale photos. It yields, now and then, how many of the first photos are done, and last all.
func (e *embedding) refresh(ctx context.Context, s *stock) iter.Seq2[int, error] {
	size := slices.Max(seq.Map(e.makers, maker.Batch))
	groups := slices.Collect(slices.Chunk(s.stale, size))
	work := func(ctx context.Context, group int) ([]stored, error) { return e.refreshGroup(ctx, s, groups[group]) }
	return func(yield func(int, error) bool) {
		done := 0 // of the stale ones
		advance := func() bool {
			e.report.Progress(int64(len(s.files)-len(s.stale)+done), int64(len(s.files)))
			if done == len(s.stale) {
				return yield(len(s.files), nil)
			}
			return yield(s.stale[done], nil)
		}
		if len(s.stale) < len(s.files) && !advance() {
			return
		}
		for changed, err := range parallel.InOrder(ctx, len(groups), runtime.GOMAXPROCS(0), work) {
			if err != nil {
				yield(0, err)
				return
			}
			for _, c := range changed {
				c.shelf.Store(c.entry)
			}
			done = min(done+size, len(s.stale))
			if !advance() {
				return
			}
		}
	}
}

// stored is an entry that a shelf is to keep. They are stored in the photos' order, so that their rows can be mapped.
type stored struct {
	shelf *catalogue.Shelf
	entry *catalogue.Entry
}

// content is a photo that has been read.
type content struct {
	at      int
	version [2]int64 // of the file, before it was read
	data    []byte
	digest  catalogue.Digest
	facts   func() photo.Facts
}

// batch is the photos of a group that one maker has never seen, and what it has made of each so far.
type batch struct {
	photos  []content
	results []encoder.Result
}

// refreshGroup decodes each photo once, for all the makers that have not seen its content, and runs each network once.
func (e *embedding) refreshGroup(ctx context.Context, s *stock, group []int) (changed []stored, err error) {
	batches := make([]batch, len(e.makers))
	for _, p := range e.readAll(s, group) {
		isComplete := !filenames.IsRaw(s.files[p.at].Path) || !p.facts().Taken.IsZero()
		if s.stamps[p.at] != 0 && isComplete {
			changed = append(changed, stored{e.facts, new(s.factsEntry(p.at, p.facts()))})
		}
		outdated, lacking := s.recognise(ctx, e.shelves, p)
		changed = append(changed, outdated...)
		if len(lacking) == 0 {
			continue
		}
		byproducts, err := e.cut(ctx, s, p, lacking, batches)
		if err != nil {
			return nil, err
		}
		changed = append(changed, byproducts...)
	}
	for k, b := range batches {
		if err := e.run(ctx, s, k, b); err != nil {
			return nil, err
		}
	}
	isUnfilled := func(c stored) bool { return c.entry.Facts == nil }
	return slices.DeleteFunc(changed, isUnfilled), nil
}

// recognise looks for a photo by its content. It returns the entries to store, and the shelves whose entries are empty.
func (s *stock) recognise(
	ctx context.Context, shelves []*catalogue.Shelf, p content,
) (outdated []stored, lacking []int) {
	for k, shelf := range shelves {
		entry := &s.entries[k][p.at]
		isKnown := entry.Digest == p.digest && entry.IsWhole()
		if isKnown && entry.Stamp == s.stamps[p.at] {
			continue
		}
		if !isKnown {
			*entry, isKnown = shelf.WithDigest(ctx, p.digest)
		}
		if !isKnown {
			lacking = append(lacking, k)
		}
		entry.Key, entry.Stamp = s.keys[p.at], s.stamps[p.at]
		outdated = append(outdated, stored{shelf, entry})
	}
	return outdated, lacking
}

// cut decodes a photo, and adds it to the batches of some makers. It returns the entries of the byproducts.
func (e *embedding) cut(ctx context.Context, s *stock, p content, makers []int, batches []batch) ([]stored, error) {
	needs, makeByproducts := e.planAhead(ctx, s, p)
	for _, k := range makers {
		needs = needs.And(e.makers[k].Needs())
	}
	e.decoding <- struct{}{}
	defer func() { <-e.decoding }()
	source := photo.NewSource(p.data, needs)
	for _, k := range makers {
		result, err := e.makers[k].Cut(ctx, source)
		if err != nil {
			return nil, err
		}
		batches[k].photos = append(batches[k].photos, p)
		batches[k].results = append(batches[k].results, result)
	}
	byproducts := makeByproducts(source)
	e.decodings.Add(int64(source.Decodings()))
	return byproducts, nil
}

// readAll leaves out the photos that cannot be read, and notes why.
func (e *embedding) readAll(s *stock, group []int) (photos []content) {
	for _, at := range group {
		file := s.files[at]
		version, _ := FileVersion(file.Path) // reading fails too
		data, err := photo.Read(file.Path)
		if err != nil {
			s.faults[at] = unreadable(err)
			continue
		}
		p := content{at: at, version: version, data: data}
		p.digest = catalogue.DigestOf(p.data)
		p.facts = sync.OnceValue(func() photo.Facts { return photo.FactsOf(p.data) })
		if shard.InMemory(file.Path) { // the next run will give that path to another photo
			s.keys[at] = catalogue.Key{Name: fmt.Sprintf("%x", p.digest)}
		}
		photos = append(photos, p)
	}
	return photos
}

func unreadable(cause error) error {
	if inPath, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = inPath.Err // the item's id names the file
	}
	return fmt.Errorf("unreadable: %w", cause)
}

// run completes a maker's batch, and fills its entries.
func (e *embedding) run(ctx context.Context, s *stock, k int, b batch) error {
	if err := e.makers[k].Run(ctx, b.results); err != nil {
		return err
	}
	for i, p := range b.photos {
		if fault := b.results[i].Fault; fault != nil {
			s.faults[p.at] = fault
		} else {
			s.entries[k][p.at] = s.newEntry(p, e.makers[k], b.results[i])
		}
	}
	return nil
}

func (s *stock) newEntry(p content, by maker, result encoder.Result) catalogue.Entry {
	facts := packCrops(p.facts().Fingerprint, result.Boxes, photo.OrientationOf(p.data))
	if by.FindsFaces() {
		facts = withFaceScores(facts, result.FaceScores)
	}
	return catalogue.NewEntry(s.keys[p.at], s.stamps[p.at], p.digest, facts, result.Views)
}

// packCrops returns the facts that are kept beside a photo's features.
func packCrops(fingerprint string, boxes []image.Rectangle, orientation int) []byte {
	facts := append([]byte{byte(len(fingerprint))}, fingerprint...)
	for _, box := range boxes {
		for _, value := range []int{box.Min.X, box.Min.Y, box.Max.X, box.Max.Y} {
			facts = binary.LittleEndian.AppendUint32(facts, uint32(value))
		}
	}
	return append(facts, byte(orientation))
}

// withFaceScores ends the facts of a photo's faces with the detector's score for each.
func withFaceScores(facts []byte, scores []float32) []byte {
	for _, score := range scores {
		facts = binary.LittleEndian.AppendUint32(facts, math.Float32bits(score))
	}
	return facts
}

const bytesPerBox = 16

// faceIn returns the orientation that one of so many faces was found in, and its score.
func faceIn(facts []byte, face, faces int) (orientation int, score float32) {
	rest := facts[1+int(facts[0])+bytesPerBox*faces:]
	return int(rest[0]), math.Float32frombits(binary.LittleEndian.Uint32(rest[1+4*face:]))
}

func fingerprintIn(facts []byte) string { return string(facts[1:][:facts[0]]) }

func boxIn(facts []byte, crop int) image.Rectangle {
	box := facts[1+int(facts[0])+bytesPerBox*crop:]
	value := func(i int) int { return int(int32(binary.LittleEndian.Uint32(box[4*i:]))) }
	return image.Rect(value(0), value(1), value(2), value(3))
}
