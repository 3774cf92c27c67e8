package photo

import (
	"bytes"
	"cmp"
	"errors"
	"image"
	"io"
	"regexp"
	"strconv"
)

// PGM and PPM. Exactly one space ends the header: libraries skip a first pixel that looks like another.
var (
	isNetpbm      = regexp.MustCompile(`^P[2356]\s+(#|\d+\s+[#\d])`).Match
	netpbmHeader  = regexp.MustCompile(`^P(\d)(?:\s|#.*\n)+(\d+)(?:\s|#.*\n)+(\d+)(?:\s|#.*\n)+(\d+)\s`)
	netpbmComment = regexp.MustCompile(`#.*`)
)

// readNetpbm returns the kind, the width, the height and the value of white.
func readNetpbm(data []byte) (fields [4]int, body []byte, err error) {
	header := netpbmHeader.FindSubmatch(data)
	if header == nil {
		return fields, nil, io.ErrUnexpectedEOF
	}
	for i := range fields {
		fields[i], _ = strconv.Atoi(string(header[i+1])) // too long a number is the largest
	}
	if fields[3] < 1 || fields[3] > 65535 {
		err = errors.New("the largest value is not between 1 and 65535")
	}
	return fields, data[len(header[0]):], err
}

func netpbmSize(data []byte) (image.Point, error) {
	fields, _, err := readNetpbm(data)
	return image.Pt(fields[1], fields[2]), err
}

func decodeNetpbm(data []byte) (image.Image, error) {
	fields, body, err := readNetpbm(data)
	channels, white := 3-fields[0]%3, fields[3]
	count, sample := len(body), func(i int) int { return int(body[i]) }
	if fields[0] < 5 {
		words := bytes.Fields(netpbmComment.ReplaceAll(body, nil))
		count, sample = len(words), func(i int) int {
			value, cause := strconv.Atoi(string(words[i]))
			err = cmp.Or(err, cause)
			return value
		}
	} else if white > 255 {
		count, sample = len(body)/2, func(i int) int { return int(body[2*i])<<8 | int(body[2*i+1]) }
	}
	if count < fields[1]*fields[2]*channels {
		return nil, io.ErrUnexpectedEOF
	}
	img := image.NewRGBA(image.Rect(0, 0, fields[1], fields[2]))
	for i := range len(img.Pix) / 4 {
		level := func(c int) uint8 { return uint8(min((sample(i*channels+c%channels)*255+white/2)/white, 255)) }
		*(*[4]byte)(img.Pix[4*i:]) = [4]byte{level(0), level(1), level(2), 255}
	}
	return img, err
}
