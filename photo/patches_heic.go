package photo

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// A stratum is a run of the grid's cells, in ascending order of detail, for which one tile is decoded.
type stratum struct {
	from, to int
	typical  int // the cell whose tile that is
}

// strata end with a short one at the very top, so that a small sharp subject is not missed.
var strata = []stratum{{0, 24, 6}, {24, 55, 40}, {55, 64, 63}}

// A tileSample is the tile under one cell of the grid of patches.
type tileSample struct {
	cell    int
	tile    heifImage
	visible image.Rectangle // in the tile's own pixels
	corner  image.Point     // of the tile, in the photo
	density float64         // coded bytes for each visible pixel
}

// sampleTiles returns parts of a few tiles of a HEIC file, which stand for those at [patchPlaces].
// Decoding all tiles would take many times as long as an encoder does. A tile's coded length tells how much fine
// detail it has, so tiles of short, middling and long code show the range of the whole picture. It also returns
// those tiles, each with its place in the photo as its bounds.
//
// It is not ok if the file has too few tiles to gain from that, or if one cannot be decoded.
func sampleTiles(file heifFile, colors *conversion) (parts, tiles []*image.Gray, ok bool) {
	main := file.image(file.primary)
	samples := tilesByDetail(file, main)
	if samples == nil {
		return nil, nil, false
	}
	var typical []heifImage
	for _, s := range strata {
		typical = append(typical, samples[s.typical].tile)
	}
	pictures, tiles := make([]*image.RGBA, len(typical)), make([]*image.Gray, len(typical))
	err := file.decodeItems(typical, func(i int, picture image.Image) {
		sample := samples[strata[i].typical]
		pictures[i], _ = flatten(colors.apply(picture), onWhite)
		tiles[i] = Grey(pictures[i], sample.visible)
		tiles[i].Rect = sample.visible.Add(sample.corner)
	})
	if err != nil {
		return nil, nil, false
	}
	side := PatchSide * patchShrink(main.visible.Size())
	parts = make([]*image.Gray, len(samples))
	for i, s := range strata {
		members := samples[s.from:s.to]
		places := spreadOver(samples[s.typical].visible, int(math.Ceil(math.Sqrt(float64(len(members))))), side)
		for j, member := range members {
			parts[member.cell] = Grey(pictures[i], places[j*len(places)/len(members)])
		}
	}
	return parts, tiles, true
}

// tilesByDetail returns the tile under each patch, the least detailed first, or nil if there are only a few tiles.
func tilesByDetail(file heifFile, main heifImage) (samples []tileSample) {
	tiles := file.tiles(main)
	if len(tiles) <= len(strata) {
		return nil
	}
	extents, size := file.extents(), tiles[0].coded
	columns := divideUp(main.coded.X, size.X)
	for cell, place := range patchPlaces(main.visible.Size()) {
		centre := place.Min.Add(place.Size().Div(2)).Add(main.visible.Min)
		column, row := centre.X/size.X, centre.Y/size.Y
		tile := tiles[row*columns+column]
		corner := image.Pt(column*size.X, row*size.Y).Sub(main.visible.Min)
		visible := main.visible.Sub(image.Pt(column*size.X, row*size.Y)).Intersect(tile.visible)
		length := 0
		for _, extent := range extents[tile.id] {
			length += len(extent)
		}
		samples = append(samples, tileSample{cell, tile, visible, corner, float64(length) / float64(area(visible))})
	}
	slices.SortStableFunc(samples, func(a, b tileSample) int { return cmp.Compare(a.density, b.density) })
	return samples
}
