package photo

import (
	"fmt"
	"image"
	"math"
	"slices"
	"sync"

	"facefold/internal/onnxnet"
	"facefold/matrix"
)

// Detector finds faces with YuNet (Wu, Peng and Yu, 2023). It is safe for concurrent use.
type Detector struct{ network onnxnet.Network }

// yunetStrides are the cell sizes, in pixels, of the three grids on which YuNet answers.
var yunetStrides = [...]int{8, 16, 32}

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
	network, err := model.Load(onnxnet.Layout{Planes: 3}, outputs...)
	if err != nil {
		return nil, fmt.Errorf("the face detector: %w", err)
	}
	return &Detector{network}, nil
}

// candidates runs the network on a window of img, with sides that are multiples of 32, which is black where
// it reaches outside. It returns a face for every cell that gives it the least score or more, in
// the coordinates of img; neighbouring cells report the same face.
func (d *Detector) candidates(img *image.RGBA, window image.Rectangle, least float64) ([]Face, error) {
	room := detectorInputs.Get().(*[]float32)
	defer detectorInputs.Put(room)
	*room = slices.Grow((*room)[:0], 3*area(window))[:3*area(window)]
	pixels := matrix.F32{Rows: area(window), Cols: 3, Data: *room}
	fillBGR(pixels, img, window)
	outputs, err := d.network(pixels, window.Dx())
	if err != nil {
		return nil, fmt.Errorf("the face detector: %w", err)
	}
	var faces []Face
	for level, stride := range yunetStrides {
		class, object, boxes, landmarks := outputs[4*level], outputs[4*level+1], outputs[4*level+2], outputs[4*level+3]
		columns, cellSize := window.Dx()/stride, float64(stride)
		for cell := range class {
			face := Face{Score: math.Sqrt(float64(class[cell] * object[cell]))}
			if !(face.Score >= least) {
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

// detectorInputs keeps the memory for the network's input, which is many megabytes for a tile.
var detectorInputs = sync.Pool{New: func() any { return new([]float32) }}

// fillBGR gives pixels those of a window of img.
func fillBGR(pixels matrix.F32, img *image.RGBA, window image.Rectangle) {
	inside := window.Intersect(img.Rect)
	if inside != window {
		clear(pixels.Data)
	}
	for y := inside.Min.Y; y < inside.Max.Y; y++ {
		row, out := img.Pix[img.PixOffset(inside.Min.X, y):], pixels.Data[3*((y-window.Min.Y)*window.Dx()+inside.Min.X-window.Min.X):]
		for x := bgrVectors(out, row[:4*inside.Dx()]); x < inside.Dx(); x++ {
			rgb, bgr := row[4*x:4*x+3:4*x+3], out[3*x:3*x+3:3*x+3]
			bgr[0], bgr[1], bgr[2] = float32(rgb[2]), float32(rgb[1]), float32(rgb[0])
		}
	}
}
