package main

import (
	"context"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/fogleman/gg"

	"facefold/internal/drawn"
	"facefold/internal/parallel"
)

const side = 448

// portrait is a drawn face among balloons. Without those, two faces with the
// same hair are as alike as the frames of a burst, and facefold says so.
type portrait struct {
	drawn.Face
	// scene decides where the balloons are.
	scene uint64
}

// allPortraits returns those that the guides share, so that each is embedded only once.
func allPortraits() []portrait {
	const count = 90
	var portraits []portrait
	for i, face := range drawn.Faces(count, 1) {
		portraits = append(portraits, portrait{face, uint64(i)})
	}
	return portraits
}

func (p portrait) image(side int) image.Image {
	const balloons = 14
	colours := []string{"#d9443c", "#f2a900", "#2a8f4f", "#2457a6", "#7a3fa6", "#20242c"}
	random := rand.New(rand.NewPCG(p.scene, 1))
	page := gg.NewContextForImage(p.Image(side))
	page.Scale(float64(side), float64(side))
	for range balloons {
		angle, distance := 2*math.Pi*random.Float64(), 0.42+0.14*random.Float64()
		radius := 0.04 + 0.05*random.Float64()
		page.DrawEllipse(0.5+distance*math.Cos(angle), 0.48+distance*math.Sin(angle), radius, 1.2*radius)
		page.SetHexColor(colours[random.IntN(len(colours))])
		page.Fill()
	}
	return page.Image()
}

// save writes each portrait to its file in folder.
func save(folder string, portraits []portrait) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return parallel.Try(context.Background(), len(portraits), 1, func(i, _ int) error {
		return gg.SaveJPG(filepath.Join(folder, portraits[i].Name), portraits[i].image(side), 90)
	})
}
