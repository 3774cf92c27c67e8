package ratings

import (
	"image"
	"slices"
	"testing"

	"facefold/internal/testkit"
)

func TestARowFollowsItsFaceInAMirroredPhotoOrIsRefused(t *testing.T) {
	mirror := func(box image.Rectangle) image.Rectangle {
		return image.Rect(400-box.Max.X, box.Min.Y, 400-box.Min.X, box.Max.Y)
	}
	ann, bob := image.Rect(270, 50, 350, 150), image.Rect(50, 50, 120, 140)
	matcher := NewPhotoMatcher([]string{"a.jpg#1", "a.jpg#2"}, Photos{
		Paths:        []string{"a.jpg", "a.jpg"},
		Fingerprints: []string{"p1", "p1"},
		Boxes:        []image.Rectangle{mirror(ann), mirror(bob)},
		Orientations: []int{2, 2},
		Reorient: func(_ string, box image.Rectangle) map[int]image.Rectangle {
			return map[int]image.Rectangle{1: mirror(box), 2: box}
		},
	})
	found := testkit.Must(matcher.Follow(References{
		Names:        slices.Repeat([]string{"a.jpg#1"}, 5),
		Fingerprints: slices.Repeat([]string{"p1"}, 5),
		Boxes:        []image.Rectangle{ann, bob, mirror(bob), ann, mirror(ann).Inset(2)},
		Orientations: []int{1, 1, 2, 0, 0},
	}))
	if want := []int{0, 1, 1, -1, 0}; !slices.Equal(found, want) {
		t.Errorf("the rows go to %v, want %v", found, want)
	}
}
