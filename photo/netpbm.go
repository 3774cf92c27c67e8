package photo

import (
	"bytes"
	"errors"
	"image"
	"io"
)

// A netpbm reads a PGM or PPM file, binary or plain.
type netpbm struct {
	rest            []byte
	size            image.Point
	channels, white int
	plain           bool
	err             error
}

func isNetpbm(head []byte) bool {
	if !startsWith("P2", "P3", "P5", "P6")(head) || len(head) < 3 || !isSpace(head[2]) {
		return false
	}
	err := openNetpbm(head).err // text can begin with "P2 " too
	return err == nil || errors.Is(err, io.ErrUnexpectedEOF)
}

func netpbmSize(data []byte) (image.Point, error) {
	p := openNetpbm(data)
	return p.size, p.err
}

func openNetpbm(data []byte) *netpbm {
	kind := data[1]
	p := &netpbm{rest: data[2:], channels: 1, plain: kind < '5'}
	if kind == '3' || kind == '6' {
		p.channels = 3
	}
	p.size.X, p.size.Y, p.white = p.number(), p.number(), p.number()
	if p.err == nil && (p.white < 1 || p.white > 65535) {
		p.err = errors.New("the largest value is not between 1 and 65535")
	}
	return p
}

func decodeNetpbm(data []byte) (image.Image, error) {
	p := openNetpbm(data)
	sampleBytes := 1
	if p.white > 255 && !p.plain {
		sampleBytes = 2
	}
	if len(p.rest) <= p.size.X*p.size.Y*p.channels*sampleBytes {
		return nil, io.ErrUnexpectedEOF
	}
	p.rest = p.rest[1:] // exactly one space ends the header: the first pixel may look like another
	img := image.NewRGBA(image.Rectangle{Max: p.size})
	for i := 0; i < len(img.Pix) && p.err == nil; i += 4 {
		red := p.sample()
		green, blue := red, red
		if p.channels == 3 {
			green, blue = p.sample(), p.sample()
		}
		*(*[4]byte)(img.Pix[i:]) = [4]byte{red, green, blue, 255}
	}
	return img, p.err
}

func (p *netpbm) sample() uint8 {
	var value int
	switch {
	case p.plain:
		value = p.number()
	case p.white > 255:
		value, p.rest = int(p.rest[0])<<8|int(p.rest[1]), p.rest[2:]
	default:
		value, p.rest = int(p.rest[0]), p.rest[1:]
	}
	return uint8(min((value*255+p.white/2)/p.white, 255))
}

// number reads a decimal number, after any spaces and comments.
func (p *netpbm) number() int {
	for len(p.rest) > 0 && (isSpace(p.rest[0]) || p.rest[0] == '#') {
		skip := 1
		if p.rest[0] == '#' {
			if skip = bytes.IndexAny(p.rest, "\r\n"); skip < 0 {
				skip = len(p.rest)
			}
		}
		p.rest = p.rest[skip:]
	}
	value, digits := 0, 0
	for ; digits < len(p.rest) && '0' <= p.rest[digits] && p.rest[digits] <= '9'; digits++ {
		value = min(value*10+int(p.rest[digits]-'0'), 1<<31)
	}
	if len(p.rest) == 0 {
		p.err = io.ErrUnexpectedEOF
	} else if digits == 0 {
		p.err = errors.New("a number is missing")
	}
	p.rest = p.rest[digits:]
	return value
}

func isSpace(b byte) bool { return b == ' ' || '\t' <= b && b <= '\r' }
