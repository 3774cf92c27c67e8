package duplicates

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
	"sync"
	"sync/atomic"

	"facefold/duplicates/compare"
	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/photo"
)

// FaceReader is what [facefold/encoder.FaceReader] does. An error means that a model cannot be had.
type FaceReader interface {
	Find(ctx context.Context, img *image.RGBA) ([]photo.Face, error)
	Identities(ctx context.Context, img *image.RGBA, faces []photo.Face) ([][]float32, error)
	EyeClosures(ctx context.Context, img *image.RGBA, faces []photo.Face) ([]float32, error)
}

// portraitRevision must change whenever the faces, their sharpness or their eyes would.
const portraitRevision = "portrait 3"

// portrait is what one frame shows of focus and of faces. That of a frame without a photo is empty.
type portrait struct {
	size         image.Point // of the image in which the faces were found
	sharpestPart float64
	faces        []face
	// lacksFaces and lacksEyes are set if a model was missing.
	lacksFaces, lacksEyes bool
}

type face struct {
	photo.Face
	identity  []float32
	sharpness float64
	// closure is NaN if the eyes were not judged.
	closure float64
}

func (j *photoJudge) portrait(row int) portrait {
	if p := j.portraits[row]; p != nil {
		return *p
	}
	return portrait{}
}

func (j *photoJudge) lookAtFaces(ctx context.Context, rows []int) error {
	rows = seq.Filter(rows, func(row int) bool { return j.portraits[row] == nil })
	for _, row := range rows {
		j.portraits[row] = &portrait{}
	}
	err := j.forEachFrame(ctx, rows, func(row int) { *j.portraits[row] = j.portraitOf(ctx, row) })
	const cost = "Faces were not checked, so bursts may be split, and their best frames may have closed eyes or soft faces"
	return j.report(err, &j.facesFailure, cost)
}

func (j *photoJudge) lookAtEyes(ctx context.Context, rows []int) error {
	rows = seq.Filter(rows, func(row int) bool { return len(j.portrait(row).faces) > 0 })
	err := j.forEachFrame(ctx, rows, func(row int) { j.addEyes(ctx, row, j.portraits[row]) })
	return j.report(err, &j.eyesFailure, "Eyes were not checked, so the best frame of a burst may have them closed")
}

// report says what a missing model costs. That ends no job, since copies are found without any.
func (j *photoJudge) report(interruption error, failure *atomic.Pointer[error], cost string) error {
	if cause := failure.Load(); cause != nil && interruption == nil {
		j.Warn(fmt.Sprintf("%s: %v", cost, *cause))
	}
	return interruption
}

func (j *photoJudge) forEachFrame(ctx context.Context, rows []int, look func(row int)) error {
	var counting sync.Mutex
	done := 0
	err := parallel.Blocks(ctx, len(rows), 1, func(i, _ int) {
		j.decoding <- struct{}{}
		look(rows[i])
		<-j.decoding
		counting.Lock()
		defer counting.Unlock()
		done++
		j.Progress(int64(done), int64(len(rows)))
	})
	return cmp.Or(err, ctx.Err())
}

// note keeps the first failure of a model.
func note(failure *atomic.Pointer[error], err error) {
	if err != nil {
		failure.CompareAndSwap(nil, &err)
	}
}

func (j *photoJudge) decode(row, minSide int) (data []byte, img *image.RGBA, err error) {
	if data, err = j.Photos.Read(row); err != nil {
		return nil, nil, err
	}
	img, err = photo.Decode(data, minSide)
	return data, img, err
}

// portraitOf gives no sharpness to a photo that can no longer be read.
func (j *photoJudge) portraitOf(ctx context.Context, row int) portrait {
	var p portrait
	key := fmt.Sprintf("%s, faces in %x", portraitRevision, j.seen[row].Digest)
	packed, err := j.Photos.Remember(key, func() ([]float32, error) {
		data, img, err := j.decode(row, photo.FaceSide)
		if err != nil {
			return nil, err
		}
		focus := compare.FocusOf(data, img)
		p = portrait{size: img.Rect.Size(), sharpestPart: focus.OfSharpestPart()}
		p.faces, err = j.facesIn(ctx, img, focus)
		note(&j.facesFailure, err)
		p.lacksFaces = err != nil
		return p.pack(), err
	})
	if err != nil {
		j.isIncomplete.Store(true)
		return p
	}
	return unpackPortrait(packed)
}

// facesIn leaves out the faces in the background, which are far smaller than the largest.
func (j *photoJudge) facesIn(ctx context.Context, img *image.RGBA, focus compare.Focus) ([]face, error) {
	const mostFaces, leastPixels, largestOverSmallest = 40, 20, 3
	found, err := j.Faces.Find(ctx, img)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	least := max(leastPixels, found[0].Box.Dy()/largestOverSmallest)
	found = seq.Filter(found[:min(len(found), mostFaces)], func(f photo.Face) bool { return f.Box.Dy() >= least })
	identities, err := j.Faces.Identities(ctx, img, found)
	if err != nil {
		return nil, err
	}
	return seq.Tabulate(len(found), func(i int) face {
		return face{Face: found[i], identity: identities[i], sharpness: focus.OfFace(found[i].Box)}
	}), nil
}

func (j *photoJudge) addEyes(ctx context.Context, row int, p *portrait) {
	const enoughPixels, leastPixels = 224, 40
	key := fmt.Sprintf("%s, eyes in %x", portraitRevision, j.seen[row].Digest)
	closures, err := j.Photos.Remember(key, func() (closures []float32, err error) {
		minSide := photo.FaceSide
		if smallest := p.faces[len(p.faces)-1]; smallest.Box.Dy() < enoughPixels {
			minSide *= 2
		}
		_, img, err := j.decode(row, minSide)
		if err != nil {
			return nil, err
		}
		faces := seq.Map(p.faces, func(f face) photo.Face { return f.Scaled(p.size, img.Rect.Size()) })
		closures, err = j.Faces.EyeClosures(ctx, img, faces)
		note(&j.eyesFailure, err)
		for i := range closures {
			if faces[i].Box.Dy() < leastPixels {
				closures[i] = float32(math.NaN())
			}
		}
		return closures, err
	})
	if err != nil {
		p.lacksEyes = true
		j.isIncomplete.Store(true)
	}
	for i := range min(len(closures), len(p.faces)) {
		p.faces[i].closure = float64(closures[i])
	}
}

// pack leaves out the eyes.
func (p portrait) pack() []float32 {
	packed := []float32{float32(p.size.X), float32(p.size.Y), float32(p.sharpestPart)}
	for _, f := range p.faces {
		packed = append(packed, float32(f.Box.Min.X), float32(f.Box.Min.Y), float32(f.Box.Max.X), float32(f.Box.Max.Y))
		for _, landmark := range f.Landmarks {
			packed = append(packed, float32(landmark.X), float32(landmark.Y))
		}
		packed = append(packed, float32(f.sharpness), float32(len(f.identity)))
		packed = append(packed, f.identity...)
	}
	return packed
}

func unpackPortrait(packed []float32) (p portrait) {
	next := func() float64 {
		value := packed[0]
		packed = packed[1:]
		return float64(value)
	}
	nextPoint := func() image.Point { return image.Pt(int(next()), int(next())) }
	p.size = nextPoint()
	p.sharpestPart = next()
	for len(packed) > 0 {
		f := face{closure: math.NaN()}
		f.Box = image.Rectangle{Min: nextPoint(), Max: nextPoint()}
		for i := range f.Landmarks {
			f.Landmarks[i] = photo.Point{X: next(), Y: next()}
		}
		f.sharpness = next()
		length := int(next())
		f.identity, packed = packed[:length], packed[length:]
		p.faces = append(p.faces, f)
	}
	return p
}
