package photo

import (
	"bytes"
	"encoding/binary"
	"image"
	"io"
	"slices"
)

// splitJPEG returns the segments before the first scan, without any padding between them, and the rest.
func splitJPEG(data []byte) (segments [][]byte, scans []byte) {
	const startOfScan = 0xda
	for scans = data[2:]; len(scans) >= 4 && (scans[0] != 0xff || scans[1] != startOfScan); {
		length := 1
		if scans[0] == 0xff && scans[1] != 0xff && scans[1] != 0 {
			length = min(2+int(binary.BigEndian.Uint16(scans[2:])), len(scans))
			segments = append(segments, scans[:length])
		}
		scans = scans[length:]
	}
	return segments, scans
}

// jpegSize reads the frame's header. Go's decoder refuses even that for an unusual sampling.
func jpegSize(data []byte) (image.Point, error) {
	segments, _ := splitJPEG(data)
	for _, s := range segments {
		if len(s) >= 9 && s[1]>>4 == 0xc && !slices.Contains([]byte{0xc4, 0xc8, 0xcc}, s[1]) {
			return image.Pt(int(binary.BigEndian.Uint16(s[7:])), int(binary.BigEndian.Uint16(s[5:]))), nil
		}
	}
	return image.Point{}, io.ErrUnexpectedEOF
}

// codedJPEG runs from the first scan to the end of the image.
func codedJPEG(data []byte) []byte {
	_, scans := splitJPEG(data)
	coded, _, _ := bytes.Cut(scans, []byte("\xff\xd9"))
	return coded
}
