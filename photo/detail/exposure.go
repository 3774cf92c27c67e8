package detail

import (
	"image"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const exposureColumns = 10

// exposure measures how light, how clipped and how colourful the overview is.
func exposure(overview *image.RGBA) []float64 {
	const (
		black, white = 8, 247
		fewClipped   = 0.003 // a share that nobody notices
		cellSide     = 7     // the means of such cells hardly depend on a codec, or on the size at which it decoded
	)
	var lumas, chromas []float64
	var shadows, highlights float64
	cells := squares(cellSide)
	for _, cell := range cells {
		c := meanColour(overview, cell)
		luma := 0.299*c.red + 0.587*c.green + 0.114*c.blue
		lumas = append(lumas, luma)
		redGreen, yellowBlue := c.red-c.green, (c.red+c.green)/2-c.blue
		chromas = append(chromas, math.Sqrt(redGreen*redGreen+yellowBlue*yellowBlue))
		if luma < black {
			shadows++
		} else if luma > white {
			highlights++
		}
	}
	slices.Sort(lumas)
	var measures []float64
	for _, share := range []float64{0.01, 0.1, 0.5, 0.9, 0.99} {
		measures = append(measures, stat.Quantile(share, stat.Empirical, lumas, nil)/255)
	}
	_, contrast := stat.PopMeanStdDev(lumas, nil)
	meanChroma, chromaSpread := stat.PopMeanStdDev(chromas, nil)
	return append(measures,
		math.Log(shadows/float64(len(cells))+fewClipped),
		math.Log(highlights/float64(len(cells))+fewClipped),
		contrast/64, math.Log1p(meanChroma), math.Log1p(chromaSpread),
	)
}

type colour struct{ red, green, blue float64 }

func meanColour(img *image.RGBA, cell image.Rectangle) colour {
	var red, green, blue int
	for y := cell.Min.Y; y < cell.Max.Y; y++ {
		for row := img.Pix[img.PixOffset(cell.Min.X, y):][:4*cell.Dx()]; len(row) >= 4; row = row[4:] {
			red += int(row[0])
			green += int(row[1])
			blue += int(row[2])
		}
	}
	count := float64(cell.Dx() * cell.Dy())
	return colour{float64(red) / count, float64(green) / count, float64(blue) / count}
}
