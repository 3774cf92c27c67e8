package drawn

import (
	"bytes"
	"image"
	"testing"
)

func pixels(face Face) []byte { return face.Image(64).(*image.RGBA).Pix }

func TestTheSeedDecidesThePicture(t *testing.T) {
	if !bytes.Equal(pixels(Faces(3, 1)[2]), pixels(Faces(9, 1)[2])) {
		t.Error("one seed drew two pictures")
	}
	if bytes.Equal(pixels(Faces(1, 1)[0]), pixels(Faces(1, 2)[0])) {
		t.Error("two seeds drew one picture")
	}
}

func TestTheSmileShows(t *testing.T) {
	for _, face := range Faces(8, 1) {
		other := face
		face.Smile, other.Smile = 2.75, 3.25
		if bytes.Equal(pixels(face), pixels(other)) {
			t.Errorf("%s looks the same with half a point more smile", face.Name)
		}
	}
}
