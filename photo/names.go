package photo

import (
	"cmp"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"facefold/internal/filenames"
	"facefold/photo/internal/xmp"
	"facefold/photo/sidecar"
)

// NamedFace is a person's name, and where their face is in the upright photo.
type NamedFace struct {
	Name string
	Box  image.Rectangle
}

// Among returns the index of the box that marks the same face, or -1.
func (n NamedFace) Among(boxes []image.Rectangle) int {
	best, most := -1, 0.0
	for i, box := range boxes {
		if fit := fitOf(n.Box, box); fit > most {
			best, most = i, fit
		}
	}
	return best
}

// fitOf returns the area of two boxes' intersection over that of their union, or 0 if they mark different things.
// Programs and people draw boxes of many sizes around a face, so it is the centres that must agree.
func fitOf(a, b image.Rectangle) float64 {
	const least = 0.15
	centre := func(box image.Rectangle) image.Point { return box.Min.Add(box.Max).Div(2) }
	if !centre(a).In(b) || !centre(b).In(a) {
		return 0
	}
	shared := float64(area(a.Intersect(b)))
	if fit := shared / (float64(area(a)+area(b)) - shared); fit >= least {
		return fit
	}
	return 0
}

// Names is what a photo's face regions say.
type Names struct {
	Faces []NamedFace
	// Conflict says which file was followed, if another has a name that it lacks.
	Conflict string
}

// ReadNames returns the named faces in the XMP of a photo, of its twins, or of their sidecars.
// Of the files that have regions, the one that was changed last counts.
//
// It is an error if a sidecar cannot be read, or if the only names were marked on a picture of another shape.
func ReadNames(path string, companions Companions) (Names, error) {
	s := newShot(path, companions)
	markings, misfit, err := s.markings()
	if err != nil || len(markings) == 0 {
		return Names{}, cmp.Or(err, misfit)
	}
	last := markings[len(markings)-1]
	names := Names{Faces: last.namedFaces()}
	for _, other := range markings {
		for _, face := range other.namedFaces() {
			if !slices.ContainsFunc(names.Faces, func(f NamedFace) bool { return f.Name == face.Name }) {
				const format = "%s: those of %s, not %q in %s"
				names.Conflict = fmt.Sprintf(format, path, filepath.Base(last.path), face.Name, filepath.Base(other.path))
			}
		}
	}
	return names, nil
}

// marking is the regions that one file has.
type marking struct {
	path     string
	modified time.Time
	regions  []region
	// removed has the names that facefold wrote in the file, and a person took out.
	removed traces
}

func (m marking) namedFaces() (faces []NamedFace) {
	for _, r := range m.regions {
		if r.isNamedFace() {
			faces = append(faces, NamedFace{Name: r.name, Box: r.box})
		}
	}
	return faces
}

// shot is a photo with its twins and sidecars.
type shot struct {
	path       string
	companions Companions
	// frames has those that have been asked for, by file.
	frames map[string]frame
}

func newShot(path string, companions Companions) *shot {
	return &shot{path: path, companions: companions, frames: map[string]frame{}}
}

// frameOf refuses a twin whose shape is not the photo's, since places in the two cannot be related.
func (s *shot) frameOf(file string) (frame, error) {
	if known, ok := s.frames[file]; ok {
		return known, nil
	}
	f, err := frameOf(file)
	if err != nil {
		return f, err
	}
	if file != s.path {
		own, err := s.frameOf(s.path)
		if err != nil {
			return f, err
		}
		if !hasShape(own.photo, float64(f.photo.X), float64(f.photo.Y)) {
			return f, fmt.Errorf("%s has another shape than %s", file, filepath.Base(s.path))
		}
		f.photo = own.photo
	}
	s.frames[file] = f
	return f, nil
}

// describedBy returns the file that a sidecar is about. NAME.xmp is about the raw twin, as Lightroom has it.
func (s *shot) describedBy(sidecar string) string {
	for _, twin := range s.companions.Twins {
		if describes(sidecar, twin) {
			return twin
		}
	}
	return s.path
}

// markings returns those of the files that have regions, the one that counts last.
// misfit says why some other file's regions cannot be placed on the photo.
func (s *shot) markings() (markings []marking, misfit, err error) {
	sources, err := s.sources()
	if err != nil {
		return nil, nil, err
	}
	for _, source := range sources {
		if !source.packet.Node(regionInfo).Exists() && !source.packet.Node(traceList).Exists() {
			continue
		}
		isInside := source.path == source.about
		m := marking{path: source.path, modified: source.modified}
		m.regions, err = s.regionsIn(source)
		if err != nil {
			if hasNames(source.packet) {
				misfit = err
			}
			continue
		}
		m.removed = s.frames[source.about].removedFrom(source.packet, m.regions)
		// Phones mark every face, so that alone tells of no name being removed.
		if isInside && m.namedFaces() == nil && len(m.removed) == 0 {
			m.modified = time.Time{}
		}
		markings = append(markings, m)
	}
	slices.SortStableFunc(markings, func(a, b marking) int { return a.modified.Compare(b.modified) })
	return markings, misfit, nil
}

func hasNames(packet *xmp.Packet) bool {
	isNamed := func(item xmp.Node) bool { return item.Field(regionField("Name")).Text() != "" }
	return slices.ContainsFunc(packet.Node(regionInfo).Field(regionList).Items(), isNamed)
}

func (s *shot) regionsIn(source source) ([]region, error) {
	f, err := s.frameOf(source.about)
	if err != nil {
		return nil, err
	}
	regions, err := f.regionsIn(source.packet)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.path, err)
	}
	return regions, nil
}

// source is the XMP in one file, which is about that file or another.
type source struct {
	path, about string
	packet      *xmp.Packet
	modified    time.Time
}

// sources leaves out darktable's further versions, which are copies with other edits.
func (s *shot) sources() (sources []source, err error) {
	for _, file := range withTwins(s.path, s.companions) {
		inside, err := readEmbedded(file)
		if err != nil {
			return nil, err
		}
		if inside.packet != nil {
			sources = append(sources, source{path: file, about: file, packet: inside.packet, modified: inside.modified})
		}
	}
	for _, path := range s.companions.Sidecars {
		if !strings.HasSuffix(filenames.Key(path), ".xmp") || isVersion(path, s.path, s.companions) {
			continue
		}
		file, err := sidecar.Read(path)
		if err != nil {
			return nil, err
		}
		if isBlank(file) {
			continue
		}
		packet, err := xmp.Parse(file.Content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		sources = append(sources, source{path: path, about: s.describedBy(path), packet: packet, modified: file.Modified})
	}
	return sources, nil
}
