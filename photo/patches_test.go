package photo

import (
	"image"
	"math"
	"reflect"
	"slices"
	"testing"

	"facefold/internal/testkit"
)

// roughness returns the mean step between neighbours in each patch, in ascending order.
func roughness(patches Patches) (steps []float64) {
	for _, patch := range patches {
		sum := 0.0
		for y := patch.Rect.Min.Y + 1; y < patch.Rect.Max.Y; y++ {
			for x := patch.Rect.Min.X + 1; x < patch.Rect.Max.X; x++ {
				sum += math.Abs(float64(patch.GrayAt(x, y).Y) - float64(patch.GrayAt(x-1, y-1).Y))
			}
		}
		steps = append(steps, sum/float64(area(patch.Rect)))
	}
	slices.Sort(steps)
	return steps
}

func TestExamineGivesTheImageThatRenderDoes(t *testing.T) {
	var names []string
	for _, pattern := range []string{"large/*", "same/*.jpg", "same/*.png", "shrunk/*"} {
		names = append(names, fixtures(t, pattern)...)
	}
	for _, name := range names {
		for _, minSide := range []int{4, 20} {
			img, patches, err := sourceOf(name).Examine(minSide)
			if err != nil || !reflect.DeepEqual(img, testkit.Must(sourceOf(name).Render(minSide))) {
				t.Errorf("%s at %d: the image differs (%v)", name, minSide, err)
			}
			if len(patches) != PatchGrid*PatchGrid || slices.Contains(patches, nil) {
				t.Errorf("%s at %d: patches are missing", name, minSide)
			}
		}
	}
}

func TestAReducedJPEGGivesThePatchesOfTheWholeOne(t *testing.T) {
	large := image.NewGray(image.Rect(0, 0, 2203, 2301)) // large enough for its patches to be halved
	random := testkit.Random(1)
	for i := range large.Pix {
		large.Pix[i] = uint8(random.IntN(1 + i/large.Stride/40))
	}
	data := testkit.JPEG(large, 60)
	_, patches, err := NewSource(data, Needs{}).Examine(100)
	if want := patchesOf(testkit.Must(Decode(data, 0))); err != nil || !reflect.DeepEqual(patches, want) {
		t.Errorf("the patches differ (%v)", err)
	}
	if size := patches[0].Rect.Size(); size != image.Pt(PatchSide, PatchSide) {
		t.Errorf("a patch has the size %v", size)
	}
}

func TestAFewTilesShowASmallSharpSubject(t *testing.T) {
	data := read("testdata/subject.heic")
	parts, _, ok := sampleTiles(openHEIF(data), nil)
	if !ok {
		t.Fatal("the tiles were not sampled")
	}
	got, want := roughness(parts), roughness(patchesOf(testkit.Must(Decode(data, 0))))
	if top := len(want) - 1; got[top] < 0.7*want[top] || got[top/2] > got[top]/5 {
		t.Errorf("the patches' roughness is %.1f, want about %.1f", got, want)
	}
}
