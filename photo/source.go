package photo

import (
	"image"
	"slices"

	"facefold/internal/must"
	"facefold/photo/internal/scaledjpeg"
)

// Source is a photo of which several things are wanted. It keeps what it has decoded, so that all of them together
// take one pass over the file. Each is exactly what it would be if nothing else had been asked for.
//
// Its images are shared, so nobody may change them. It is for one goroutine at a time.
type Source struct {
	data  []byte
	needs Needs

	format *format
	size   image.Point // as stored
	err    error       // of the header

	coefficients scaledjpeg.Coefficients
	stored       map[pass]image.Image
	finished     map[rendition]finishedImage
	faces        map[*image.RGBA][]Face
	decodings    int
}

// Needs says what a [Source] will be asked for, so that its first pass keeps enough. It changes only the time.
type Needs struct {
	// Side is the largest minSide.
	Side int
	// ExaminedSide is that of [Source.Examine], or 0.
	ExaminedSide int
}

// And returns what serves both.
func (n Needs) And(other Needs) Needs {
	return Needs{max(n.Side, other.Side), max(n.ExaminedSide, other.ExaminedSide)}
}

// A pass is one of the pictures that a file's decoder can give.
type pass struct {
	shrink int // of a JPEG that scaledjpeg reads
	// These are for HEIC, whose decoder works otherwise on single tiles and for sRGB.
	inParts, renders bool
	isThumbnail      bool
	id               int // of the thumbnail
}

// A rendition is a pass that has been made opaque and upright.
type rendition struct {
	pass
	isConverted bool // to sRGB
	backdrop    int
}

type finishedImage struct {
	img           *image.RGBA
	isTransparent bool
}

// NewSource takes what [Read] returns. It reads only the header, and any fault in that shows at the first use.
func NewSource(data []byte, needs Needs) *Source {
	s := &Source{data: data, needs: needs}
	s.format, s.size, s.err = readHeader(data)
	s.stored = map[pass]image.Image{}
	s.finished = map[rendition]finishedImage{}
	s.faces = map[*image.RGBA][]Face{}
	return s
}

// Data returns what the source was made of.
func (s *Source) Data() []byte { return s.data }

// Decodings counts the passes over the whole coded picture so far.
func (s *Source) Decodings() int { return s.decodings }

// Faces is [Detector.Faces] for one of the source's images, which is searched only once.
func (s *Source) Faces(d *Detector, img *image.RGBA) (_ []Face, err error) {
	faces, isKnown := s.faces[img]
	if !isKnown {
		if faces, err = d.Faces(img); err != nil {
			return nil, err
		}
		s.faces[img] = faces
	}
	return slices.Clone(faces), nil
}

func (s *Source) image(minSide int, how manner) (finishedImage, error) {
	if s.err != nil {
		return finishedImage{}, s.err
	}
	which, err := s.decode(minSide, how)
	if err != nil {
		return finishedImage{}, err
	}
	var space *colorSpace
	if how.renders && s.format.colorTags != nil {
		space = s.format.colorTags(s.data).space()
	}
	wanted := rendition{which, space != nil, how.backdrop}
	done, isKnown := s.finished[wanted]
	if !isKnown {
		stored := s.stored[which]
		done.img, done.isTransparent = flatten(newConversion(space, stored).apply(stored), how.backdrop)
		if s.format.orientation != nil {
			done.img = s.format.orientation(s.data).apply(done.img)
		}
		s.finished[wanted] = done
	}
	return done, nil
}

// decode makes sure that s.stored has a picture that serves, and tells which.
func (s *Source) decode(minSide int, how manner) (which pass, err error) {
	if shrink := shrinkFor(s.size, minSide); s.format.name == "JPEG" {
		which = pass{shrink: shrink}
		if s.stored[which] != nil {
			return which, nil
		}
		if coefficients, ok := s.readJPEG(shrink, false); ok {
			s.stored[which] = coefficients.Image(shrink)
			return which, nil
		}
	}
	if err := checkMemory(s.size, 1); err != nil {
		return pass{}, err
	}
	defer func() {
		if err != nil {
			err = s.format.unreadable(err)
		}
	}()
	defer must.Recover(&err) // one odd file among thousands must not end the run
	if s.format.name == "HEIC" && (how.skims || how.renders) {
		return s.decodeHEICParts(minSide, how)
	}
	return pass{}, s.decodeWhole(pass{}, func() (image.Image, error) { return s.format.decode(s.data) })
}

func (s *Source) decodeWhole(which pass, decode func() (image.Image, error)) error {
	if s.stored[which] != nil {
		return nil
	}
	s.decodings++
	img, err := decode()
	if err == nil {
		s.stored[which] = img
	}
	return err
}

// readJPEG is not ok for a file that only Go's decoder may read. The first pass keeps all that is needed later.
func (s *Source) readJPEG(shrink int, withPatches bool) (_ scaledjpeg.Coefficients, ok bool) {
	serves := func() bool { return s.coefficients.Serves(shrink) && (!withPatches || s.coefficients.HasParts()) }
	read := func(shrink int, withPatches bool) {
		var places []image.Rectangle
		if withPatches {
			places = patchPlaces(s.size)
		}
		if checkMemory(s.size, shrink) != nil {
			return
		}
		s.decodings++
		if coefficients, err := scaledjpeg.Read(s.data, shrink, places); err == nil {
			s.coefficients = coefficients
		}
	}
	if s.decodings == 0 && s.needs != (Needs{}) {
		finest := min(shrink, shrinkFor(s.size, max(s.needs.Side, s.needs.ExaminedSide)))
		read(finest, withPatches || shrinkFor(s.size, s.needs.ExaminedSide) > 1)
	}
	if !serves() {
		read(shrink, withPatches)
	}
	return s.coefficients, serves()
}
