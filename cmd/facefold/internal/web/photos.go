package web

import (
	"bytes"
	"image"
	"image/jpeg"
	"net/http"
	"os"
	"strconv"

	"facefold/photo"
)

// sides gives the longest side of each size of picture, in pixels.
var sides = map[string]int{"small": 320, "large": 1600}

// photosAtOnce bounds the memory that decoding huge photos takes.
const photosAtOnce = 4

// servePhoto finds the photo by its number, so no request can name another file.
func (s *Server) servePhoto(w http.ResponseWriter, r *http.Request) {
	number, numberErr := strconv.Atoi(r.PathValue("item"))
	side, known := sides[r.PathValue("size")]
	it, err := s.session.Item(number)
	if numberErr != nil || err != nil || !known {
		http.NotFound(w, r)
		return
	}
	select {
	case s.decoding <- struct{}{}:
	case <-r.Context().Done():
		return
	}
	data, err := preview(it.Path, it.Box, side)
	<-s.decoding
	if err != nil {
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
		return
	}
	w.Header().Set("Content-Type", "image/jpeg")
	_, _ = w.Write(data) // fails only if the tab has gone
}

// preview returns a JPEG of the photo, or of the face in box if that is not
// empty. It is encoded anew, so it holds none of the photo's metadata.
func preview(path string, box image.Rectangle, side int) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if box.Empty() {
		return photo.Preview(data, side)
	}
	img, err := photo.Decode(data, 0)
	if err != nil {
		return nil, err
	}
	if around := box.Inset(-max(box.Dx(), box.Dy()) / 3); around.Overlaps(img.Rect) {
		img = img.SubImage(around).(*image.RGBA)
	}
	size := img.Rect.Size()
	if longest := max(size.X, size.Y); longest > side {
		img = photo.Resize(img, max(size.X*side/longest, 1), max(size.Y*side/longest, 1))
	}
	var face bytes.Buffer
	err = jpeg.Encode(&face, img, &jpeg.Options{Quality: 92})
	return face.Bytes(), err
}
