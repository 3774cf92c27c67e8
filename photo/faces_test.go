package photo

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/cmplx"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/table"
)

func detector(t *testing.T) *Detector {
	return testkit.Must(NewDetector(read(testkit.Shared(t, "models/face_detection_yunet_2023mar.onnx"))))
}

func shared(t *testing.T, name string) *image.RGBA {
	return testkit.Must(Decode(read(testkit.Shared(t, "data/"+name)), 0))
}

// The expected rows are those of OpenCV 5's FaceDetectorYN for the photo in the
// corner of a black square: x, y, width, height, and the landmarks.
func TestYuNetAgreesWithOpenCV(t *testing.T) {
	d := detector(t)
	for _, c := range []struct {
		name   string
		window int
		row    []float64
		score  float64
	}{
		{"orl/s1/1.pgm", 256, []float64{10.22, 13.09, 69.52, 97.07, 27.30, 53.19, 60.49, 52.77, 44.62, 71.94, 31.37, 85.81, 59.49, 85.14}, 0.9244},
		{"mebeauty/photos/001.jpg", 640, []float64{114.95, 69.61, 212.77, 261.58, 157.85, 179.12, 246.99, 167.16, 200.46, 224.76, 181.11, 270.76, 249.82, 260.35}, 0.9362},
	} {
		faces := distinct(testkit.Must(d.candidates(shared(t, c.name), image.Rect(0, 0, c.window, c.window), minScore)))
		box := image.Rect(round(c.row[0]), round(c.row[1]), round(c.row[0]+c.row[2]), round(c.row[1]+c.row[3]))
		if len(faces) != 1 || faces[0].Box != box || math.Abs(faces[0].Score-c.score) > 1e-3 {
			t.Fatalf("%s: %v, want the box %v", c.name, faces, box)
		}
		var landmarks []float64
		for _, p := range faces[0].Landmarks {
			landmarks = append(landmarks, p.X, p.Y)
		}
		testkit.Close(t, c.name, landmarks, c.row[4:], 5e-4)
	}
}

func TestAFaceThatFillsTheFrame(t *testing.T) {
	d, img := detector(t), shared(t, "mebeauty/photos/001.jpg")
	for _, side := range []int{48, 400, 2000} {
		tight := Resize(img.SubImage(image.Rect(130, 120, 300, 310)).(*image.RGBA), side, side)
		if faces := testkit.Must(d.Faces(tight)); len(faces) != 1 || faces[0].Box.Dx() < side/2 {
			t.Errorf("at %d pixels: %v", side, faces)
		}
	}
}

func TestEachFaceOfALargeGroupOnce(t *testing.T) {
	group := Resize(load("testdata/picture.png"), 3000, 2000)
	var places []image.Rectangle
	files := testkit.Must(Find(t.Context(), testkit.Shared(t, "data/scut-fbp5500")))
	for i := range 24 { // faces of about 30 to 250 pixels, many across the seams of tiles
		side := []int{60, 90, 150, 250, 460}[i%5]
		place := image.Rect(0, 0, side, side).Add(image.Pt(i%6*470+100, i/6*480+60))
		draw.Draw(group, place, Resize(testkit.Must(Decode(read(files[i*200].Path), 0)), side, side), image.Point{}, draw.Src)
		places = append(places, place)
	}
	faces := testkit.Must(detector(t).Faces(group))
	for _, place := range places {
		inside := 0
		for _, face := range faces {
			if face.Box.Inset(face.Box.Dx() / 8).In(place) {
				inside++
			}
		}
		if inside != 1 {
			t.Errorf("%d faces in %v", inside, place)
		}
	}
	if len(faces) != len(places) || area(faces[0].Box) < area(faces[len(faces)-1].Box) {
		t.Errorf("%d faces, want %d, largest first", len(faces), len(places))
	}
}

func TestDetectionRates(t *testing.T) {
	testkit.Slow(t)
	d := detector(t)
	for _, c := range []struct {
		folder      string
		every, most int
	}{{"orl", 1, 1}, {"scut-fbp5500", 20, 1}, {"mebeauty", 2, math.MaxInt}} {
		files := testkit.Must(Find(t.Context(), testkit.Shared(t, filepath.Join("data", c.folder))))
		var right atomic.Int64
		parallel.Range(len(files), c.every, func(i, _ int) {
			if n := len(testkit.Must(d.Faces(testkit.Must(Decode(read(files[i].Path), FaceSide))))); 1 <= n && n <= c.most {
				right.Add(1)
			}
		})
		if share := float64(right.Load()) / float64(len(files)/c.every); share < 0.99 {
			t.Errorf("%s: right in %.3f of the photos", c.folder, share)
		}
	}
}

func TestFewFacesAmongObjects(t *testing.T) {
	testkit.Slow(t)
	d := detector(t)
	objects := testkit.Must(table.ReadFeatures(t.Context(), testkit.Shared(t, "data/mat/COIL20.mat"), table.FeatureOptions{Var: "X"})).Views[0].X
	var wrong atomic.Int64
	parallel.Range(objects.Rows, 1, func(i, _ int) {
		img := image.NewGray(image.Rect(0, 0, 32, 32))
		for j, value := range objects.Row(i) {
			img.Pix[j%32*32+j/32] = uint8(value*255 + 0.5) // MATLAB goes column by column
		}
		opaque, _ := flatten(img, onWhite)
		wrong.Add(int64(min(1, len(testkit.Must(d.Faces(opaque))))))
	})
	t.Logf("a face in %d of %d", wrong.Load(), objects.Rows)
	if float64(wrong.Load()) > 0.02*float64(objects.Rows) {
		t.Fail()
	}
}

// In a photo whose red and green give each pixel's position, the crop shows where it was taken from.
func TestAlignPutsLandmarksInTheirPlaces(t *testing.T) {
	img := image.NewRGBA(image.Rect(0, 0, 256, 256))
	for i := range 256 * 256 {
		img.SetRGBA(i%256, i/256, color.RGBA{uint8(i % 256), uint8(i / 256), 200, 255})
	}
	rapid.Check(t, func(t *rapid.T) {
		turn := cmplx.Rect(rapid.Float64Range(0.3, 2.5).Draw(t, "scale"), rapid.Float64Range(-3, 3).Draw(t, "angle"))
		var face Face
		for i, standard := range arcFaceLandmarks {
			p := 128 + 128i + (standard-(56+70i))*turn
			face.Landmarks[i] = Point{real(p), imag(p)}
		}
		crop := Align(img, face, 112, Tight)
		for i, standard := range arcFaceLandmarks {
			var p [4]uint8
			interpolate(p[:], crop, real(standard)+0.5, imag(standard)+0.5)
			if want := face.Landmarks[i]; math.Hypot(float64(p[0])+0.5-want.X, float64(p[1])+0.5-want.Y) > 2 {
				t.Fatalf("landmark %d shows %v, want %v", i, p, want)
			}
		}
		wide := Align(img, face, 32, Head)
		for i := 2; i < len(wide.Pix); i += 4 {
			if wide.Pix[i] != 200 {
				t.Fatal("the border is not the photo's")
			}
		}
	})
}

func TestTurnedFacesAreCroppedUpright(t *testing.T) {
	d := detector(t)
	var wrong, tried atomic.Int64
	for _, folder := range []string{"orl", "scut-fbp5500", "mebeauty"} {
		files := seq.Spaced(testkit.Must(Find(t.Context(), testkit.Shared(t, filepath.Join("data", folder)))), 12)
		parallel.Range(len(files), 1, func(i, _ int) {
			img := testkit.Must(Decode(read(files[i].Path), 0))
			if i%3 == 0 { // a small face in a scene
				scene := Resize(load("testdata/picture.png"), 1200, 900)
				draw.Draw(scene, image.Rect(700, 200, 1200, 900), scale(img, 260/float64(img.Rect.Dy())), image.Point{}, draw.Src)
				img = scene
			}
			want := testkit.Must(d.UprightFaces(img))[0]
			for _, turn := range append([]orientation{{}}, turns...) {
				faces := testkit.Must(d.Faces(turn.apply(img)))
				misplaced := func(got Face) bool {
					got = got.moved(func(p Point) Point { return turn.source(p, img.Rect.Size()) })
					return !slices.EqualFunc(got.Landmarks[:], want.Landmarks[:], func(a, b Point) bool { return math.Hypot(a.X-b.X, a.Y-b.Y) < float64(want.Box.Dx())/6 })
				}
				if tried.Add(1); len(faces) == 0 || misplaced(faces[0]) {
					wrong.Add(1)
					t.Logf("%s turned by %v: %d faces", files[i].ID, turn, len(faces))
				}
			}
		})
	}
	if wrong.Load() > 1 {
		t.Errorf("%d of %d are wrong", wrong.Load(), tried.Load())
	}
}
