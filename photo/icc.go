package photo

import (
	"bytes"
	"compress/zlib"
	"io"
	"math"
)

// fromXYZ turns the light that ICC profiles speak of, CIE XYZ under D50, into sRGB's primaries.
var fromXYZ = matrix3{
	{3.1339, -1.6169, -0.4906},
	{-0.9788, 1.9161, 0.0335},
	{0.0719, -0.2290, 1.4052},
}

// iccSpace reads a profile of three primaries and one curve (ICC.1, annex F.3), such as Display P3, Adobe RGB or
// ProPhoto. It is nil for sRGB, and for any other kind of profile.
func iccSpace(profile []byte) *colorSpace {
	const colorModelAt = 16
	s := &colorSpace{curve: iccCurve(iccTag(profile, "gTRC"))}
	if !hasAt(profile, colorModelAt, "RGB XYZ ") || s.curve == nil {
		return nil
	}
	for column, name := range []string{"rXYZ", "gXYZ", "bXYZ"} {
		tag := iccTag(profile, name)
		if !hasAt(tag, 0, "XYZ ") || len(tag) < 20 {
			return nil
		}
		primary := fields{tag[8:]}
		x, y, z := float32(primary.fixedPoint()), float32(primary.fixedPoint()), float32(primary.fixedPoint())
		s.matrix[0][column], s.matrix[1][column], s.matrix[2][column] = fromXYZ.times(x, y, z)
	}
	if s.isNearlySRGB() || !s.keepsWhite() {
		return nil
	}
	return s
}

// isNearlySRGB allows for the rounding in which the many profiles of sRGB differ.
func (s *colorSpace) isNearlySRGB() bool {
	const tolerance = 0.005
	for i := range 9 {
		signal := float64(i) / 8
		curveError := math.Abs(s.curve(signal) - srgbToLight(signal))
		matrixError := math.Abs(float64(s.matrix[i/3][i%3] - identity3[i/3][i%3]))
		if curveError > tolerance || matrixError > tolerance {
			return false
		}
	}
	return true
}

// keepsWhite is false for a damaged profile, which would spoil a sound picture.
func (s *colorSpace) keepsWhite() bool {
	full := float32(s.curve(1))
	red, green, blue := s.matrix.times(full, full, full)
	return min(red, green, blue) > 0.9 && max(red, green, blue) < 1.1
}

// iccTag returns the body of a tag, or nothing.
func iccTag(profile []byte, name string) []byte {
	const headerBytes = 128
	table := fields{profile[min(headerBytes, len(profile)):]}
	for count := table.number(4); count > 0 && len(table.rest) > 0; count-- {
		isWanted := hasAt(table.rest, 0, name)
		table.number(4)
		start, length := table.number(4), table.number(4)
		if isWanted && start+length <= len(profile) {
			return profile[start:][:length]
		}
	}
	return nil
}

// iccCurve returns the function from signal to light that a tag holds, or nil.
func iccCurve(tag []byte) func(float64) float64 {
	body := fields{tag[min(8, len(tag)):]}
	if hasAt(tag, 0, "para") {
		return parametricCurve(body)
	}
	count := body.number(4)
	if !hasAt(tag, 0, "curv") || 2*count > len(body.rest) {
		return nil
	}
	if count < 2 {
		gamma := 1.0
		if count == 1 {
			gamma = float64(body.number(2)) / 256
		}
		return func(signal float64) float64 { return math.Pow(signal, gamma) }
	}
	return func(signal float64) float64 {
		place := signal * float64(count-1)
		below := min(int(place), count-2)
		entries := fields{body.rest[2*below:]}
		low, high := float64(entries.number(2)), float64(entries.number(2))
		return (low + (high-low)*(place-float64(below))) / 0xffff
	}
}

// parametricCurve reads the kinds that photos have: a plain power, or one with a straight foot.
func parametricCurve(body fields) func(float64) float64 {
	kind := body.number(2)
	body.number(2)
	gamma := body.fixedPoint()
	switch kind {
	case 0:
		return func(signal float64) float64 { return math.Pow(signal, gamma) }
	case 3, 4:
		gain, offset := body.fixedPoint(), body.fixedPoint()
		footSlope, footEnd := body.fixedPoint(), body.fixedPoint()
		return func(signal float64) float64 {
			if signal < footEnd {
				return footSlope * signal
			}
			return math.Pow(max(gain*signal+offset, 0), gamma)
		}
	}
	return nil
}

// fixedPoint reads a signed number with 16 bits after the point.
func (f *fields) fixedPoint() float64 { return float64(int32(f.number(4))) / (1 << 16) }

// jpegColorTags joins the segments that hold a profile.
func jpegColorTags(data []byte) colorTags {
	const name = "ICC_PROFILE\x00"
	const bodyAt = 4 + len(name) + 2 // after the marker, the length, the name, and the segment's number among so many
	var profile []byte
	segments, _ := splitJPEG(data)
	for _, segment := range segments {
		if hasAt(segment, 0, "\xff\xe2") && hasAt(segment, 4, name) && len(segment) > bodyAt {
			profile = append(profile, segment[bodyAt:]...)
		}
	}
	return colorTags{profile: string(profile)}
}

func webpColorTags(data []byte) colorTags { return colorTags{profile: string(riffChunk(data, "ICCP"))} }

// pngProfile unpacks the body of an iCCP chunk. A damaged one is ignored, as viewers do.
func pngProfile(chunk []byte) string {
	const mostBytes = 1 << 20
	_, packed, _ := bytes.Cut(chunk, []byte{0, 0}) // the end of its name, and the one method of compression
	reader, err := zlib.NewReader(bytes.NewReader(packed))
	if err != nil {
		return ""
	}
	profile, err := io.ReadAll(io.LimitReader(reader, mostBytes))
	if err != nil {
		return ""
	}
	return string(profile)
}

// tiffColorTags finds the profile among the fields of the first page.
func tiffColorTags(data []byte) colorTags {
	const profileField = 34675
	order, entries, _ := firstTIFFPage(data)
	for ; len(entries) > 0; entries = entries[tiffEntryBytes:] {
		length, start := int(order.Uint32(entries[4:])), int(order.Uint32(entries[8:]))
		if order.Uint16(entries) == profileField && start+length <= len(data) {
			return colorTags{profile: string(data[start:][:length])}
		}
	}
	return colorTags{}
}
