package photo

import (
	"context"
	"encoding/binary"
	"image"
	"image/draw"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"facefold/internal/must"
	"facefold/internal/parallel"
)

// decodeHEICParts decodes a grid's tiles side by side. Skimming, it prefers the smallest thumbnail that serves.
func (s *Source) decodeHEICParts(minSide int, how manner) (pass, error) {
	file := openHEIF(s.data)
	file.isRendered = how.renders
	main := file.image(file.primary)
	whole := pass{inParts: true, renders: how.renders}
	if thumbnail, serves := file.thumbnail(main, minSide); serves && how.skims {
		which := whole
		which.isThumbnail, which.id = true, thumbnail.id
		if img, ok := file.decodeThumbnail(main, minSide); ok {
			s.stored[which] = img
			return which, nil
		}
	}
	return whole, s.decodeWhole(whole, func() (image.Image, error) { return file.decodeTiles(main) })
}

func (f heifFile) decodeTiles(main heifImage) (image.Image, error) {
	tiles := f.tiles(main)
	if tiles == nil {
		return f.decodeAtOnce()
	}
	size, columns := tiles[0].coded, divideUp(main.coded.X, tiles[0].coded.X)
	grid := f.canvas(tiles[0], main.visible.Size())
	return grid, f.decodeItems(tiles, func(i int, picture image.Image) {
		corner := image.Pt(i%columns*size.X, i/columns*size.Y).Sub(main.visible.Min)
		draw.Draw(grid, image.Rectangle{corner, corner.Add(size)}, picture, picture.Bounds().Min, draw.Src)
	})
}

// canvas returns an image with the bits that pictures like h are decoded to.
func (f heifFile) canvas(h heifImage, size image.Point) draw.Image {
	if f.isRendered && h.depth > 8 {
		return image.NewRGBA64(image.Rectangle{Max: size})
	}
	return image.NewRGBA(image.Rectangle{Max: size})
}

// decodeThumbnail is not ok if none serves, or if it is damaged.
func (f heifFile) decodeThumbnail(main heifImage, minSide int) (_ image.Image, ok bool) {
	thumbnail, ok := f.thumbnail(main, minSide)
	if !ok {
		return nil, false
	}
	var img image.Image
	err := f.decodeItems([]heifImage{thumbnail}, func(_ int, picture image.Image) { img = picture })
	return img, err == nil
}

// thumbnail passes over one that is framed or turned otherwise than its picture, as after an edit.
func (f heifFile) thumbnail(main heifImage, minSide int) (best heifImage, found bool) {
	want := main.visible.Size()
	for _, link := range f.references("thmb") {
		if !slices.Contains(link.to, main.id) {
			continue
		}
		h := f.image(link.from)
		h.thumbnail = true
		size := h.visible.Size()
		sameShape := math.Abs(float64(size.X*want.Y-size.Y*want.X)) <= 2*float64(max(want.X, want.Y))
		uncropped := main.coded.X-want.X < 64 && main.coded.Y-want.Y < 64 // but for a codec's padding
		serves := h.whole && sameShape && uncropped && h.orientation == main.orientation && min(size.X, size.Y) >= minSide
		if f.isRendered && heifColorTags(f.data).isHDR() && !h.tags.isHDR() && h.depth == 8 {
			continue // the writer made it for an ordinary screen
		}
		if serves && minSide > 0 && area(h.visible) < area(main.visible) && (!found || area(h.visible) < area(best.visible)) {
			best, found = h, true
		}
	}
	return best, found
}

// tiles lists those of a grid, row by row, or nothing unless they just cover it.
func (f heifFile) tiles(grid heifImage) (tiles []heifImage) {
	for _, link := range f.references("dimg") {
		if link.from != grid.id || f.kinds()[grid.id] != "grid" {
			continue
		}
		for _, id := range link.to {
			tile := f.image(id)
			if !tile.whole || tile.visible.Empty() || tile.visible.Size() != tile.coded || tile.orientation != (orientation{}) || tiles != nil && tile.coded != tiles[0].coded {
				return nil
			}
			if grid.boxedColors && !tile.boxedColors {
				tile.colors = grid.colors
			}
			tiles = append(tiles, tile)
		}
	}
	if tiles == nil || len(tiles) != divideUp(grid.coded.X, tiles[0].coded.X)*divideUp(grid.coded.Y, tiles[0].coded.Y) {
		return nil
	}
	return tiles
}

// decodeItems hands the decoder each item as a file of its own. Several goroutines call take at once.
// A picture may lie in the decoder's memory, so it lasts only until another is decoded.
func (f heifFile) decodeItems(items []heifImage, take func(i int, picture image.Image)) error {
	extents := f.extents()
	var next atomic.Int64
	return parallel.Try(context.Background(), min(len(items), runtime.GOMAXPROCS(0)), 1, func(_, _ int) (err error) {
		defer must.Recover(&err)
		m := heicCodec()
		defer m.close()
		for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
			lone := loneHEIC(f.properties(items[i].id), slices.Concat(extents[items[i].id]...))
			take(i, must.Get(m.decodeHEIC(lone, items[i])))
		}
		return nil
	})
}

// loneHEIC returns the smallest file that holds a coded picture.
func loneHEIC(properties []box, picture []byte) []byte {
	number := func(n int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }
	boxed := func(kind string, parts ...string) string {
		body := strings.Join(parts, "")
		return number(8+len(body)) + kind + body
	}
	const zero, id, one = "\x00\x00\x00\x00", "\x00\x01", "\x00\x01"
	var store, links string
	for _, property := range properties {
		if slices.Contains([]string{"hvcC", "ispe", "colr", "pixi"}, property.kind) && len(links) < 127 {
			store, links = store+string(property.whole), links+string([]byte{byte(len(links) + 1)})
		}
	}
	head := boxed("ftyp", "heic", zero, "mif1heic")
	return []byte(head + boxed("mdat", string(picture)) + boxed("meta", zero,
		boxed("hdlr", zero, zero, "pict", zero, zero, zero, "\x00"),
		boxed("pitm", zero, id),
		boxed("iloc", zero, "\x44\x00", one, id, "\x00\x00", one, number(len(head)+8), number(len(picture))),
		boxed("iinf", zero, one, boxed("infe", "\x02\x00\x00\x00", id, "\x00\x00hvc1\x00")),
		boxed("iprp", boxed("ipco", store), boxed("ipma", zero, number(1), id, string([]byte{byte(len(links))}), links)),
	))
}
