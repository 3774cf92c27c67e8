package photo

import (
	"encoding/binary"
	"math"
)

// colorTags is what a file says of the light that its RGB values stand for. The zero value means sRGB.
type colorTags struct {
	primaries, transfer int    // their numbers in ITU-T H.273
	profile             string // an ICC profile
}

// Numbers in ITU-T H.273.
const (
	primariesBT709     = 1
	primariesBT2020    = 9
	primariesDisplayP3 = 12
	transferPQ         = 16
	transferHLG        = 18
)

func (t colorTags) isHDR() bool { return t.transfer == transferPQ || t.transfer == transferHLG }

// A colorSpace turns RGB values into light in sRGB's primaries, in which white is 1.
type colorSpace struct {
	curve  func(signal float64) float64
	matrix matrix3
	isHDR  bool // light may exceed white
	isHLG  bool // the curve gives the scene's light, and not yet the screen's
}

// space is nil for sRGB, and for what is not understood. The curves of video are shown as sRGB's, as viewers do.
func (t colorTags) space() *colorSpace {
	if t.profile != "" && !t.isHDR() {
		return iccSpace([]byte(t.profile))
	}
	s := &colorSpace{curve: srgbToLight, isHDR: t.isHDR(), isHLG: t.transfer == transferHLG}
	switch {
	case t.primaries == primariesDisplayP3:
		s.matrix = fromDisplayP3
	case t.primaries == primariesBT2020, t.isHDR() && t.primaries != primariesBT709:
		s.matrix = fromBT2020
	case t.isHDR():
		s.matrix = identity3
	default:
		return nil
	}
	switch t.transfer {
	case transferPQ:
		s.curve = pqToLight
	case transferHLG:
		s.curve = hlgToLight
	}
	return s
}

type matrix3 [3][3]float32

// These turn light in other primaries into sRGB's.
var (
	identity3  = matrix3{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	fromBT2020 = matrix3{
		{1.66049, -0.58764, -0.07285},
		{-0.12455, 1.13290, -0.00835},
		{-0.01815, -0.10058, 1.11873},
	}
	fromDisplayP3 = matrix3{
		{1.22494, -0.22494, 0},
		{-0.04206, 1.04206, 0},
		{-0.01964, -0.07864, 1.09828},
	}
)

func (m *matrix3) times(x, y, z float32) (_, _, _ float32) {
	return m[0][0]*x + m[0][1]*y + m[0][2]*z, m[1][0]*x + m[1][1]*y + m[1][2]*z, m[2][0]*x + m[2][1]*y + m[2][2]*z
}

// whiteNits is the light of paper white in an HDR picture (ITU-R BT.2408).
const whiteNits = 203

func srgbToLight(signal float64) float64 {
	if signal <= 0.04045 {
		return signal / 12.92
	}
	return math.Pow((signal+0.055)/1.055, 2.4)
}

func lightToSRGB(light float64) float64 {
	if light <= 0.0031308 {
		return light * 12.92
	}
	return 1.055*math.Pow(light, 1/2.4) - 0.055
}

// pqToLight is the EOTF of ITU-R BT.2100's perceptual quantiser.
func pqToLight(signal float64) float64 {
	const (
		m1, m2     = 2610.0 / 16384, 2523.0 / 32
		c1, c2, c3 = 3424.0 / 4096, 2413.0 / 128, 2392.0 / 128
		peakNits   = 10_000
	)
	root := math.Pow(signal, 1/m2)
	return math.Pow(max(root-c1, 0)/(c2-c3*root), 1/m1) * peakNits / whiteNits
}

// hlgToLight is the inverse OETF of ITU-R BT.2100's hybrid log-gamma. White has three quarters of the signal.
func hlgToLight(signal float64) float64 {
	const a, b, c, white = 0.17883277, 0.28466892, 0.55991073, 0.26496
	if signal <= 0.5 {
		return signal * signal / 3 / white
	}
	return (math.Exp((signal-c)/a) + b) / 12 / white
}

// hlgGain turns a scene's light into that of HLG's reference screen, whose gamma is 1.2.
func hlgGain(red, green, blue float32) float32 {
	luminance := 0.2126*red + 0.7152*green + 0.0722*blue
	return float32(math.Pow(float64(max(luminance, 0)), 0.2))
}

func pngColorTags(data []byte) (tags colorTags) {
	for kind, body := range pngChunks(data) {
		switch {
		case kind == "cICP" && len(body) >= 2: // it outranks a profile
			return colorTags{primaries: int(body[0]), transfer: int(body[1])}
		case kind == "iCCP":
			tags.profile = pngProfile(body)
		}
	}
	return tags
}

// pngChunks yields the type and the body of each chunk.
func pngChunks(data []byte) func(yield func(string, []byte) bool) {
	const signatureBytes = 8
	const frameBytes = 12 // a chunk's length, type and checksum
	return func(yield func(string, []byte) bool) {
		for rest := data[signatureBytes:]; len(rest) >= frameBytes; {
			length := min(int(binary.BigEndian.Uint32(rest)), len(rest)-frameBytes)
			if !yield(string(rest[4:8]), rest[8:][:length]) {
				return
			}
			rest = rest[frameBytes+length:]
		}
	}
}
