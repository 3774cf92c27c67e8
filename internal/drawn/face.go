// Package drawn draws cartoon portraits whose smile is known, for the demo and
// for tests. Everything else about a face varies at random.
package drawn

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/fogleman/gg"

	"facefold/internal/parallel"
)

// Face is one portrait.
type Face struct {
	// Name is the name of its file.
	Name string
	// Smile runs from 1, a deep frown, to 5, a broad grin.
	Smile float64
	// Glasses is whether the face wears any.
	Glasses bool

	skin, hair, backdrop, shirt, iris string
	style                             hairStyle
	freckles, earrings                bool
	width, eyeGap, tilt, shift        float64
}

var (
	skins     = []string{"#ffe0c7", "#f8cfa8", "#eab88a", "#d9a06e", "#c08552", "#a56b41", "#8a5636"}
	hairs     = []string{"#26201f", "#26201f", "#4a3128", "#6e452b", "#a5522d", "#d9a851", "#b9b6b8", "#3c3a5c"}
	backdrops = []string{"#cfe4f2", "#d7ecd9", "#fbe7c2", "#f6d6d9", "#e0daf3", "#cdebe7", "#f1e6d8", "#dfe5ec"}
	shirts    = []string{"#3d6fa8", "#2f8f7b", "#d9634c", "#e3a534", "#7a5aa6", "#44506a", "#c9527f"}
	irises    = []string{"#3b2a20", "#5a3b22", "#35608a", "#3f6f4c"}
)

// Faces returns count faces. The same seed gives the same ones.
func Faces(count int, seed uint64) []Face {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(choices []string) string { return choices[random.IntN(len(choices))] }
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	faces := make([]Face, count)
	for i := range faces {
		faces[i] = Face{
			Name: fmt.Sprintf("face%03d.jpg", i), Smile: between(1, 5),
			skin: pick(skins), hair: pick(hairs), backdrop: pick(backdrops), shirt: pick(shirts), iris: pick(irises),
			style:   hairStyle(random.IntN(int(hairStyles))),
			Glasses: random.IntN(4) == 0, freckles: random.IntN(5) == 0, earrings: random.IntN(4) == 0,
			width: between(21.5, 25), eyeGap: between(9, 10.5), tilt: between(-0.09, 0.09), shift: between(-2, 2),
		}
	}
	return faces
}

// Save writes each face to its file in folder, which it creates if need be.
func Save(folder string, faces []Face, side int) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return parallel.Try(context.Background(), len(faces), 1, func(i, _ int) error {
		return gg.SaveJPG(filepath.Join(folder, faces[i].Name), faces[i].Image(side), 90)
	})
}

// Ratings returns the text of a CSV file that gives each face its smile.
func Ratings(faces []Face) []byte {
	text := []byte("id,rating\n")
	for _, face := range faces {
		text = fmt.Appendf(text, "%s,%.2f\n", face.Name, face.Smile)
	}
	return text
}
