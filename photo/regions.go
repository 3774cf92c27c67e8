package photo

import (
	"fmt"
	"image"
	"math"
	"regexp"
	"strconv"
	"strings"

	"facefold/internal/filenames"
	"facefold/photo/internal/xmp"
)

// This file has the image regions of the Metadata Working Group's guidelines, version 2.0.
// An area is given by its centre and size, as shares of the stored picture: before the Exif orientation turns it.

func regionField(name string) xmp.Property {
	return xmp.Property{Prefix: "mwg-rs", Space: "http://www.metadataworkinggroup.com/schemas/regions/", Name: name}
}

func areaField(name string) xmp.Property {
	return xmp.Property{Prefix: "stArea", Space: "http://ns.adobe.com/xmp/sType/Area#", Name: name}
}

func dimensionField(name string) xmp.Property {
	return xmp.Property{Prefix: "stDim", Space: "http://ns.adobe.com/xap/1.0/sType/Dimensions#", Name: name}
}

var (
	regionInfo = regionField("Regions")
	regionList = regionField("RegionList")
	// nameMark repeats the name that facefold wrote. Once the two differ, a person has changed it.
	nameMark = xmp.Property{Prefix: "facefold", Space: ownSpace, Name: "Name"}
	// keywordMark is there if facefold added the name to the keywords.
	keywordMark = xmp.Property{Prefix: "facefold", Space: ownSpace, Name: "AddedKeyword"}
)

const faceKind = "Face"

// ignored is what photo managers call a face that a person wants no name for.
const ignored = "ignored"

var placeholder = regexp.MustCompile(`(?i)^(unknown|unconfirmed|` + ignored + `|\?+)$`)

// IsPlaceholder tells whether a text is what photo managers and people put for a face that has no name.
func IsPlaceholder(name string) bool { return placeholder.MatchString(name) }

// detailFields are the other simple fields that a region may have.
var detailFields = []string{"Description", "Rotation", "FocusUsage", "BarCodeValue"}

// region is a part of a picture that somebody has marked.
type region struct {
	name, kind string
	// box is in the pixels of the upright photo.
	box image.Rectangle
	// isOwn is set if facefold wrote it, and nobody has changed its name.
	isOwn, addedKeyword bool
	item                xmp.Node
	// details has those of the detailFields that it has.
	details []xmp.Value
}

func (r region) isNamedFace() bool {
	isFace := r.kind == "" || strings.EqualFold(r.kind, faceKind)
	return isFace && r.name != "" && !IsPlaceholder(r.name)
}

// isIgnoredBy tells whether the other region says that this face is to have no name.
func (r region) isIgnoredBy(other region) bool {
	return strings.EqualFold(other.name, ignored) && fitOf(r.box, other.box) > 0
}

// fills tells whether the other region marks this face, and is waiting for its name.
func (r region) fills(other region) bool {
	isWaiting := strings.EqualFold(other.kind, faceKind) && !other.isNamedFace() && !r.isIgnoredBy(other)
	return r.isNamedFace() && isWaiting && fitOf(r.box, other.box) > 0
}

// frame relates the stored picture of one file to the upright photo. That may be the file's own, or its twin's.
type frame struct {
	stored image.Point
	turn   orientation
	photo  image.Point
}

// frameOf returns that of a file as its own photo. A raw file has the size of its preview.
func frameOf(path string) (frame, error) {
	data, release, err := mapFile(path)
	if err != nil {
		return frame{}, err
	}
	defer release()
	if filenames.IsRaw(path) {
		if data, err = Read(path); err != nil {
			return frame{}, fmt.Errorf("%s: %w", path, err)
		}
	}
	format, stored, err := readHeader(data)
	if err != nil {
		return frame{}, fmt.Errorf("%s: %w", path, err)
	}
	f := frame{stored: stored}
	if format.orientation != nil {
		f.turn = format.orientation(data)
	}
	f.photo = f.turn.size(stored)
	return f, nil
}

// hasShape tells whether two sizes are those of one picture, allowing for the margin that a raw file has.
func hasShape(size image.Point, width, height float64) bool {
	const tolerance = 0.03
	return math.Abs(math.Log(float64(size.X)*height/(float64(size.Y)*width))) < tolerance
}

// upright takes a point that is given as shares of the stored picture to the photo.
func (f frame) upright(p Point) image.Point {
	if f.turn.mirrorX {
		p.X = 1 - p.X
	}
	if f.turn.mirrorY {
		p.Y = 1 - p.Y
	}
	if f.turn.swap {
		p = Point{p.Y, p.X}
	}
	return image.Pt(round(p.X*float64(f.photo.X)), round(p.Y*float64(f.photo.Y)))
}

// shares is the inverse of [frame.upright].
func (f frame) shares(p image.Point) Point {
	return f.turn.source(Point{float64(p.X) / float64(f.photo.X), float64(p.Y) / float64(f.photo.Y)}, image.Pt(1, 1))
}

// numberIn returns NaN for a value that is absent, or no number.
func numberIn(node xmp.Node) float64 {
	number, err := strconv.ParseFloat(node.Text(), 64)
	if err != nil {
		return math.NaN()
	}
	return number
}

// regionsIn returns a packet's rectangles. It refuses those that were marked on a picture of another shape.
func (f frame) regionsIn(packet *xmp.Packet) (regions []region, err error) {
	info := packet.Node(regionInfo)
	applied := info.Field(regionField("AppliedToDimensions"))
	width := numberIn(applied.Field(dimensionField("w")))
	height := numberIn(applied.Field(dimensionField("h")))
	if width > 0 && height > 0 && !hasShape(f.stored, width, height) {
		const format = "its regions were marked on %g×%g pixels, and the picture is stored with %d×%d, " +
			"as after a crop or a turn: have your photo manager write them again"
		return nil, fmt.Errorf(format, width, height, f.stored.X, f.stored.Y)
	}
	for _, item := range info.Field(regionList).Items() {
		r := region{item: item, box: f.boxOf(item.Field(regionField("Area")))}
		r.name = item.Field(regionField("Name")).Text()
		r.kind = item.Field(regionField("Type")).Text()
		for _, name := range detailFields {
			if text := item.Field(regionField(name)).Text(); text != "" {
				r.details = append(r.details, xmp.Value{Property: regionField(name), Text: text})
			}
		}
		extensions := item.Field(regionField("Extensions"))
		r.isOwn = r.name != "" && extensions.Field(nameMark).Text() == r.name
		r.addedKeyword = r.isOwn && extensions.Field(keywordMark).Exists()
		regions = append(regions, r)
	}
	return regions, nil
}

// boxOf returns an empty box for an area that is no rectangle, or whose centre lies outside the picture.
func (f frame) boxOf(area xmp.Node) image.Rectangle {
	x, y := numberIn(area.Field(areaField("x"))), numberIn(area.Field(areaField("y")))
	width, height := numberIn(area.Field(areaField("w"))), numberIn(area.Field(areaField("h")))
	isInside := x >= 0 && x <= 1 && y >= 0 && y <= 1
	hasSize := width > 0 && height > 0
	if !isInside || !hasSize {
		return image.Rectangle{}
	}
	first := Point{max(x-width/2, 0), max(y-height/2, 0)}
	second := Point{min(x+width/2, 1), min(y+height/2, 1)}
	return image.Rectangle{Min: f.upright(first), Max: f.upright(second)}.Canon()
}

// withRegion returns the packet with one more region.
func (f frame) withRegion(packet *xmp.Packet, r region) (*xmp.Packet, error) {
	if info := packet.Node(regionInfo); info.Exists() {
		more, err := packet.WithItem(info.Field(regionList), f.valueOf(r))
		if err != nil {
			return nil, fmt.Errorf("no region can be added to its mwg-rs:RegionList: %w", err)
		}
		return more, nil
	}
	return packet.WithProperty(xmp.Value{Property: regionInfo, Fields: []xmp.Value{
		{Property: regionField("AppliedToDimensions"), Fields: []xmp.Value{
			{Property: dimensionField("w"), Text: strconv.Itoa(f.stored.X)},
			{Property: dimensionField("h"), Text: strconv.Itoa(f.stored.Y)},
			{Property: dimensionField("unit"), Text: "pixel"},
		}},
		{Property: regionList, Items: []xmp.Value{f.valueOf(r)}},
	}})
}

func (f frame) areaOf(box image.Rectangle) xmp.Value {
	share := func(name string, number float64) xmp.Value {
		return xmp.Value{Property: areaField(name), Text: strconv.FormatFloat(number, 'f', 6, 64)}
	}
	first, second := f.shares(box.Min), f.shares(box.Max)
	return xmp.Value{Property: regionField("Area"), Fields: []xmp.Value{
		share("x", (first.X+second.X)/2),
		share("y", (first.Y+second.Y)/2),
		share("w", math.Abs(first.X-second.X)),
		share("h", math.Abs(first.Y-second.Y)),
		{Property: areaField("unit"), Text: "normalized"},
	}}
}

func (f frame) valueOf(r region) xmp.Value {
	fields := []xmp.Value{f.areaOf(r.box)}
	if r.kind != "" {
		fields = append(fields, xmp.Value{Property: regionField("Type"), Text: r.kind})
	}
	if r.name != "" {
		fields = append(fields, xmp.Value{Property: regionField("Name"), Text: r.name})
	}
	fields = append(fields, r.details...)
	if r.isOwn {
		marks := []xmp.Value{{Property: nameMark, Text: r.name}}
		if r.addedKeyword {
			marks = append(marks, xmp.Value{Property: keywordMark, Text: "True"})
		}
		fields = append(fields, xmp.Value{Property: regionField("Extensions"), Fields: marks})
	}
	return xmp.Value{Fields: fields}
}
