package main

import (
	"image"
	"math"

	scaling "golang.org/x/image/draw"
)

func shrink(picture image.Image, side int) *image.RGBA {
	small := image.NewRGBA(image.Rect(0, 0, side, side))
	scaling.BiLinear.Scale(small, small.Bounds(), picture, picture.Bounds(), scaling.Src, nil)
	return small
}

// lineup tells which drawn face a photo shows, since a study gives its participants no file names.
type lineup struct {
	faces      []portrait
	thumbnails []*image.RGBA
}

const thumbnailSide = 24

func newLineup(faces []portrait) lineup {
	l := lineup{faces: faces}
	for _, face := range faces {
		l.thumbnails = append(l.thumbnails, shrink(face.image(4*thumbnailSide), thumbnailSide))
	}
	return l
}

// find returns the face whose thumbnail differs least from the photo's.
func (l lineup) find(photo image.Image) portrait {
	seen := shrink(photo, thumbnailSide)
	nearest, least := 0, math.MaxInt
	for i, thumbnail := range l.thumbnails {
		distance := 0
		for at, value := range thumbnail.Pix {
			difference := int(value) - int(seen.Pix[at])
			distance += difference * difference
		}
		if distance < least {
			nearest, least = i, distance
		}
	}
	return l.faces[nearest]
}
