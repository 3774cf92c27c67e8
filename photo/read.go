package photo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"slices"

	"github.com/bep/imagemeta"
	"github.com/edsrzf/mmap-go"

	"facefold/internal/filenames"
	"facefold/internal/memory"
	"facefold/internal/movable"
	"facefold/internal/shard"
)

// maxFileSize is more than a photo of [MaxPixels] takes uncompressed.
const maxFileSize = 2 << 30

// Read returns what [Decode] takes: the file's bytes or, for a camera's raw file, those of its largest preview.
// Like every function here that reads a photo, it takes the [File.Path] of one that lies in a shard.
func Read(path string) ([]byte, error) {
	info, err := shard.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() > maxFileSize {
		return nil, errors.New("the file is larger than 2 GiB")
	}
	if err := memory.Check("reading the file", float64(info.Size())); err != nil {
		return nil, err
	}
	data, err := shard.ReadFile(path)
	if err != nil || !filenames.IsRaw(path) {
		return data, err
	}
	preview := largestJPEG(data)
	if preview == nil {
		return nil, errors.New("the raw file holds no JPEG preview larger than a thumbnail: export a JPEG beside it")
	}
	if exifOrientation(imagemeta.JPEG)(preview) != (orientation{}) {
		return preview, nil
	}
	return slices.Concat(preview[:2], orientationSegment(rawOrientation(data)), preview[2:]), nil
}

// largestJPEG scans for a preview, since each maker points to it in another way. It returns nil for none.
func largestJPEG(data []byte) (largest []byte) {
	const thumbnailSide, mostAlike = 160, 4
	most, alike := 0, 0
	for at := 0; ; {
		start := bytes.Index(data[at:], []byte("\xff\xd8\xff"))
		if start < 0 {
			break
		}
		at += start
		size, length := colourJPEG(data[at:])
		if pixels := size.X * size.Y; pixels > most && max(size.X, size.Y) > thumbnailSide {
			largest, most, alike = data[at:at+length], pixels, 1
		} else if pixels == most {
			alike++
		}
		at += length
	}
	if alike > mostAlike { // the tiles of a lossy DNG
		return nil
	}
	return largest
}

// colourJPEG measures the JPEG at the start of data. A sensor's lossless JPEG, and bytes that only start like one, have no size.
func colourJPEG(data []byte) (size image.Point, length int) {
	const baseline, progressive, startOfScan = 0xc0, 0xc2, 0xda
	at := 2
	for at+10 < len(data) && data[at] == 0xff && data[at+1] >= baseline && data[at+1] != 0xd8 {
		switch marker := data[at+1]; {
		case marker <= progressive && data[at+9] == 3:
			size = image.Pt(int(binary.BigEndian.Uint16(data[at+7:])), int(binary.BigEndian.Uint16(data[at+5:])))
		case marker == startOfScan:
			if end := bytes.Index(data[at:], []byte("\xff\xd9")); end >= 0 {
				return size, at + end + 2
			}
			return image.Point{}, len(data)
		}
		at += 2 + int(binary.BigEndian.Uint16(data[at+2:]))
	}
	return image.Point{}, 2
}

// rawOrientation reads the container's TIFF directory. Some makers change its magic number, and CR3 keeps it in a box.
func rawOrientation(data []byte) orientation {
	head := data[:min(len(data), 1<<20)]
	if _, box, found := bytes.Cut(head, []byte("CMT1")); found && hasAt(head, 4, "ftyp") {
		data, head = box, box
	}
	if magic := map[string]string{"II": "II*\x00", "MM": "MM\x00*"}[string(head[:min(len(head), 2)])]; magic != "" && len(head) > 4 && !hasAt(head, 0, magic) {
		data = append([]byte(magic), head[4:]...)
	}
	return exifOrientation(imagemeta.TIFF)(data)
}

// orientationSegment is a JPEG segment of Exif that holds one tag, or nothing for an upright photo.
func orientationSegment(o orientation) []byte {
	if o == (orientation{}) {
		return nil
	}
	const before, after = "\xff\xe1\x00\x22Exif\x00\x00MM\x00*\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00", "\x00\x00\x00\x00\x00\x00"
	return append(append([]byte(before), byte(slices.Index(exifOrientations[:], o))), after...)
}

// mapFile serves those who need only a part of a file. An empty one gives nil.
func mapFile(path string) (data []byte, release func(), err error) {
	if shard.Holds(path) {
		data, err := shard.ReadFile(path)
		if len(data) == 0 {
			data = nil
		}
		return data, func() {}, err
	}
	file, err := movable.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() == 0 {
		return nil, func() {}, err
	}
	mapped, err := mmap.Map(file, mmap.RDONLY, 0)
	return mapped, func() { _ = mapped.Unmap() }, err // fails only for memory that is not mapped
}
