package compare

import (
	"image"
	"image/color"
	"testing"

	"facefold/internal/testkit"
)

func TestTwoCaptionsAreNoBurstAndAMovedThingIs(t *testing.T) {
	captioned := func(words string) []byte {
		img := testkit.Scene(1, width, height)
		testkit.Fill(img, image.Rect(40, 100, 280, 130), color.White)
		testkit.Print(img, 50, 120, words, color.Black)
		return asJPEG(img)
	}
	got := judge(captioned("SEE YOU AT EIGHT BY THE BRIDGE"), captioned("the train is late again, sorry"))
	if got.Relation != Unrelated || !got.IsRelettered {
		t.Errorf("two captions: %+v", got)
	}
	scene := testkit.Scene(6, width, height)
	if got := judge(asJPEG(lettered(scene, 60)), asJPEG(lettered(scene, 200))); !got.IsRelettered {
		t.Errorf("captions in two places: %+v", got)
	}
	withThingAt := func(x int) []byte {
		img := testkit.Scene(1, width, height)
		testkit.Fill(img, image.Rect(x, 100, x+20, 120), color.Gray{Y: 45})
		return asJPEG(img)
	}
	if got := judge(withThingAt(140), withThingAt(150)); got.Relation != Alike {
		t.Errorf("a moved thing: %+v", got)
	}
}
