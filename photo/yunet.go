package photo

import (
	"fmt"
	"image"
	"math"

	"facefold/internal/onnxnet"
)

// Detector finds faces with YuNet (Wu, Peng and Yu, 2023). It is safe for concurrent use.
type Detector struct{ network *onnxnet.Network }

// yunetStrides are the cell sizes, in pixels, of the three grids on which YuNet answers.
var yunetStrides = [...]int{8, 16, 32}

// minScore lies between what YuNet gives most faces (above 0.85) and what it
// gives the toys and bottles that look most like one (up to about 0.8).
const minScore = 0.82

// NewDetector takes the content of face_detection_yunet_2023mar.onnx.
func NewDetector(onnx []byte) (*Detector, error) {
	model, err := onnxnet.Parse(onnx)
	if err != nil {
		return nil, fmt.Errorf("the face detector: %w", err)
	}
	var outputs []string
	for _, stride := range yunetStrides {
		for _, name := range []string{"cls", "obj", "bbox", "kps"} {
			outputs = append(outputs, fmt.Sprint(name, "_", stride))
		}
	}
	network, err := model.Load(outputs...)
	if err != nil {
		return nil, fmt.Errorf("the face detector: %w", err)
	}
	return &Detector{network}, nil
}

// candidates runs the network on a square window of img, which is black where
// it reaches outside. It returns a face for every cell that is sure enough, in
// the coordinates of img; neighbouring cells report the same face.
func (d *Detector) candidates(img *image.RGBA, window image.Rectangle) ([]Face, error) {
	side := window.Dx()
	outputs, err := d.network.Run(planarBGR(img, window), [4]int{1, 3, side, side})
	if err != nil {
		return nil, fmt.Errorf("the face detector: %w", err)
	}
	var faces []Face
	for level, stride := range yunetStrides {
		class, object, boxes, landmarks := outputs[4*level], outputs[4*level+1], outputs[4*level+2], outputs[4*level+3]
		columns, cellSize := side/stride, float64(stride)
		for cell := range class {
			face := Face{Score: math.Sqrt(float64(class[cell] * object[cell]))}
			if !(face.Score >= minScore) {
				continue
			}
			place := func(offset []float32) Point {
				return Point{
					float64(window.Min.X) + (float64(cell%columns)+float64(offset[0]))*cellSize,
					float64(window.Min.Y) + (float64(cell/columns)+float64(offset[1]))*cellSize,
				}
			}
			box := boxes[4*cell:]
			centre, halfWidth, halfHeight := place(box), math.Exp(float64(box[2]))*cellSize/2, math.Exp(float64(box[3]))*cellSize/2
			face.Box = image.Rect(round(centre.X-halfWidth), round(centre.Y-halfHeight), round(centre.X+halfWidth), round(centre.Y+halfHeight))
			for i := range face.Landmarks {
				face.Landmarks[i] = place(landmarks[10*cell+2*i:])
			}
			faces = append(faces, face)
		}
	}
	return faces, nil
}

func round(x float64) int { return int(math.Round(x)) }

func planarBGR(img *image.RGBA, window image.Rectangle) []float32 {
	area := window.Dx() * window.Dy()
	planes := make([]float32, 3*area)
	inside := window.Intersect(img.Rect)
	for y := inside.Min.Y; y < inside.Max.Y; y++ {
		row := img.Pix[img.PixOffset(inside.Min.X, y):]
		at := (y-window.Min.Y)*window.Dx() + inside.Min.X - window.Min.X
		for x := range inside.Dx() {
			planes[at+x], planes[area+at+x], planes[2*area+at+x] = float32(row[4*x+2]), float32(row[4*x+1]), float32(row[4*x])
		}
	}
	return planes
}
