package duplicates

import (
	"context"
	"crypto/md5"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"strings"
	"testing"
	"time"

	"facefold/duplicates/compare"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/photo"
)

// shot describes a frame. Each shows its scene a little further to the right than the last.
type shot struct {
	scene uint64
	// second is the time, or 0 if it is unknown.
	second int
	// people are numbered from 1. Each has a place, and a closure of the eyes in hundredths.
	people, closures [2]uint8
	// expression changes what the first face's box shows.
	expression         uint64
	softFace, softRest bool
	score              float64
	isPicked           bool
}

var faceBoxes = [2]image.Rectangle{image.Rect(30, 40, 80, 100), image.Rect(110, 40, 160, 100)}

// mark is a small block whose grey tells [markReader] what a model would.
func mark(column, row int) image.Rectangle {
	return image.Rect(0, 0, 8, 8).Add(image.Pt(8*column, 8*row))
}

func (s shot) file(shift int) []byte {
	const width, height = 200, 152
	softened := func(img *image.RGBA) *image.RGBA {
		size := img.Rect.Size()
		return photo.Resize(photo.Resize(img, size.X/3, size.Y/3), size.X, size.Y)
	}
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(img, img.Rect, testkit.Scene(s.scene, width+40, height), image.Pt(shift, 0), draw.Src)
	if s.softRest {
		img = softened(img)
	}
	for k, person := range s.people {
		if person > 0 {
			face := testkit.Scene(100+s.expression*uint64(1-k), width, height)
			if s.softFace && k == 0 {
				face = softened(face)
			}
			draw.Draw(img, faceBoxes[k], face, image.Point{}, draw.Src)
		}
		testkit.Fill(img, mark(k, 0), color.Gray{Y: 100 + 10*person})
		testkit.Fill(img, mark(k, 1), color.Gray{Y: 100 + 10*s.closures[k]})
	}
	return testkit.JPEG(img, 92)
}

// markReader stands in for the models. Without its failures, it reads the marks.
type markReader struct{ facesFailure, eyesFailure error }

func markOf(img *image.RGBA, f photo.Face, row int) int {
	column := 0
	if f.Box != faceBoxes[0] {
		column = 1
	}
	middle := mark(column, row).Min.Add(image.Pt(4, 4))
	return (int(img.RGBAAt(middle.X, middle.Y).G) - 95) / 10
}

func (r markReader) Find(_ context.Context, img *image.RGBA) ([]photo.Face, error) {
	faces := []photo.Face{{Box: faceBoxes[0]}, {Box: faceBoxes[1]}}
	return seq.Filter(faces, func(f photo.Face) bool { return markOf(img, f, 0) > 0 }), r.facesFailure
}

func (markReader) Identities(_ context.Context, img *image.RGBA, faces []photo.Face) ([][]float32, error) {
	return seq.Map(faces, func(f photo.Face) []float32 {
		identity := make([]float32, 8)
		identity[markOf(img, f, 0)] = 12
		return identity
	}), nil
}

func (r markReader) EyeClosures(_ context.Context, img *image.RGBA, faces []photo.Face) ([]float32, error) {
	if r.eyesFailure != nil {
		return nil, r.eyesFailure
	}
	return seq.Map(faces, func(f photo.Face) float32 { return float32(markOf(img, f, 1)) / 100 }), nil
}

// files implements [Photos] in memory.
type files [][]byte

func (f files) Look(_ context.Context, rows []int) ([]Seen, error) {
	return seq.Map(rows, func(row int) Seen {
		return Seen{md5.Sum(f[row]), testkit.Must(compare.Thumbnails(photo.NewSource(f[row], compare.Needs())))}
	}), nil
}

func (f files) Read(row int) ([]byte, error) { return f[row], nil }

func (files) Remember(_ string, compute func() ([]float32, error)) ([]float32, error) {
	return compute()
}

// setsOf spells the sets of some shots as their rows, the best first, with the reason for that one.
// The features propose every pair, and back none.
func setsOf(t *testing.T, reader markReader, shots []shot) (sets string, warnings []string) {
	evidence := Evidence{Faces: reader, Progress: func(_, _ int64) {}, Times: make([]time.Time, len(shots))}
	evidence.Warn = func(message string) { warnings = append(warnings, message) }
	var all files
	var pairs []Pair
	standings := map[int]Standing{}
	for row, s := range shots {
		all = append(all, s.file(3*row))
		if s.second != 0 {
			evidence.Times[row] = time.Date(2024, 6, 1, 9, 0, s.second, 0, time.UTC)
		}
		standings[row] = Standing{Rating: math.NaN(), Score: s.score, Picked: s.isPicked}
		for other := range row {
			pairs = append(pairs, Pair{A: int32(other), B: int32(row)})
		}
	}
	evidence.Photos = all
	finder := NewFinder(pairs, evidence, 0)
	groups := testkit.Must(finder.Groups(t.Context(), seq.UpTo(len(shots))))
	spelled := seq.Map(testkit.Must(finder.Sets(t.Context(), groups, standings)), func(set Set) string {
		return fmt.Sprintf("%v %s", seq.Map(set, func(m Member) int { return m.Row }), set[0].Why)
	})
	return strings.Join(spelled, " | "), warnings
}

var ann, bob, annAndBob, bobAndAnn = [2]uint8{1}, [2]uint8{2}, [2]uint8{1, 2}, [2]uint8{2, 1}

func TestBursts(t *testing.T) {
	const hour = 3600
	for name, c := range map[string]struct {
		shots []shot
		want  string
	}{
		"hours apart": {[]shot{{second: 1}, {second: hour}}, ""},
		"no times":    {[]shot{{}, {score: 1}}, "[1 0] scored higher"},
		"an undated frame joins no two hours": {
			[]shot{{score: 1}, {second: 1}, {second: hour}}, "[0 1] scored higher",
		},
		"two cameras": {
			[]shot{{second: 1, score: 1}, {scene: 1, second: 1, score: 1}, {second: 2}, {scene: 1, second: 2}},
			"[0 2] scored higher | [1 3] scored higher",
		},
		"a series breaks at its longest pause": {
			[]shot{{second: 1, score: 1}, {second: 3}, {second: 11, score: 1}, {second: 12}},
			"[0 1] scored higher | [2 3] scored higher",
		},
		"another expression": {
			[]shot{{second: 1, people: ann, score: 1}, {second: 2, people: ann, expression: 1, isPicked: true}},
			"[1 0] picked by a person",
		},
		"another person": {[]shot{{second: 1, people: ann}, {second: 2, people: bob}}, ""},
		"a blink": {
			[]shot{{second: 1, people: ann, closures: [2]uint8{4}, score: 1}, {second: 2, people: ann, softFace: true}},
			"[1 0] open eyes",
		},
		"narrowed eyes": {
			[]shot{{second: 1, people: ann, closures: [2]uint8{3}, score: 1}, {second: 2, people: ann}},
			"[1 0] eyes wider open",
		},
		"narrowed eyes beat a soft face": {
			[]shot{{second: 1, people: ann, closures: [2]uint8{3}}, {second: 2, people: ann, softFace: true, score: 1}},
			"[0 1] sharp faces",
		},
		"a pick with closed eyes": {
			[]shot{{second: 1, people: ann, closures: [2]uint8{4}, isPicked: true}, {second: 2, people: ann}},
			"[0 1] picked by a person",
		},
		"each is judged against themselves": {
			[]shot{
				{second: 1, people: annAndBob, closures: [2]uint8{4, 6}, score: 2},
				{second: 1, people: annAndBob, closures: [2]uint8{0, 6}},
				{second: 2, people: bobAndAnn, closures: [2]uint8{7, 0}, score: 1},
			},
			"[2 0 1] open eyes, scored higher",
		},
		"sharp foliage": {
			[]shot{{second: 1, people: ann, softFace: true, score: 1}, {second: 2, people: ann, softRest: true}},
			"[1 0] sharp faces",
		},
		"a soft scene": {[]shot{{second: 1, softRest: true, score: 1}, {second: 2}}, "[1 0] the sharpest"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got, warnings := setsOf(t, markReader{}, c.shots); got != c.want || warnings != nil {
				t.Errorf("got %q and the warnings %q, want %q", got, warnings, c.want)
			}
		})
	}
}

func TestAMissingModelIsNamed(t *testing.T) {
	offline := errors.New("no network")
	shots := []shot{{second: 1, people: ann, score: 1}, {second: 2, people: ann}}
	for want, reader := range map[string]markReader{
		"[0 1] scored higher; faces were not checked": {facesFailure: offline},
		"[0 1] scored higher; eyes were not checked":  {eyesFailure: offline},
	} {
		got, warnings := setsOf(t, reader, shots)
		if got != want || len(warnings) != 1 || !strings.HasSuffix(warnings[0], "no network") {
			t.Errorf("got %q and the warnings %q, want %q", got, warnings, want)
		}
	}
}

func TestTimesThatNoShutterGaveAreDropped(t *testing.T) {
	day := time.Date(2024, 6, 1, 0, 0, 0, 0, time.UTC)
	times := []time.Time{day}
	for range 50 {
		times = append(times, day.Add(12*time.Hour))
	}
	kept := seq.Filter(believable(times), func(taken time.Time) bool { return !taken.IsZero() })
	if len(kept) != 1 || kept[0] != times[0] {
		t.Errorf("kept %v", kept)
	}
}
