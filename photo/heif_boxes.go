package photo

// A box is the unit of a HEIF file. Its slices share the file's memory.
type box struct {
	kind        string
	whole, body []byte
	cutShort    bool
}

// boxes splits data into the boxes that follow each other in it.
func boxes(data []byte) (all []box) {
	const mostBoxes = 1 << 15 // as many as an image can refer to
	for len(data) >= 8 && len(all) < mostBoxes {
		header := fields{data}
		length := header.number(4)
		header.number(4) // the kind
		switch length {
		case 0:
			length = len(data)
		case 1:
			length = header.number(8)
		}
		start, kind := len(data)-len(header.rest), string(data[4:8])
		if length < start || length > len(data) {
			return append(all, box{kind: kind, cutShort: true})
		}
		all = append(all, box{kind: kind, whole: data[:length], body: data[start:length]})
		data = data[length:]
	}
	return all
}

// inside returns the body of the first box of a kind, or nothing.
func inside(data []byte, kind string) []byte {
	for _, b := range boxes(data) {
		if b.kind == kind {
			return b.body
		}
	}
	return nil
}

// heifFile is a HEIF container: items, which have properties and refer to each other.
type heifFile struct {
	data, meta []byte
	primary    int
	isRendered bool // its pictures are decoded for [Source.Render]
}

func openHEIF(data []byte) heifFile {
	meta := fields{inside(data, "meta")}
	meta.versionAndFlags()
	primary := fields{inside(meta.rest, "pitm")}
	idBytes, _ := primary.versionAndFlags()
	return heifFile{data: data, meta: meta.rest, primary: primary.number(idBytes)}
}

// properties returns those of an item, in the order in which they apply.
func (f heifFile) properties(item int) (properties []box) {
	store := inside(f.meta, "iprp")
	all, links := boxes(inside(store, "ipco")), fields{inside(store, "ipma")}
	idBytes, flags := links.versionAndFlags()
	indexBytes := 1 + flags&1
	for items := links.number(4); items > 0 && len(links.rest) > 0 && properties == nil; items-- {
		id := links.number(idBytes)
		for range links.number(1) {
			index := links.number(indexBytes) & (1<<(8*indexBytes-1) - 1) // the top bit marks it as essential
			if id == item && 1 <= index && index <= len(all) && len(all[index-1].body) > 0 {
				properties = append(properties, all[index-1])
			}
		}
	}
	return properties
}

// kinds gives the type of each item, such as "hvc1" or "grid".
func (f heifFile) kinds() map[int]string {
	entries, kinds := fields{inside(f.meta, "iinf")}, map[int]string{}
	countBytes, _ := entries.versionAndFlags()
	entries.number(countBytes)
	for _, entry := range boxes(entries.rest) {
		body := fields{entry.body}
		id := body.number(2 * max(body.number(4)>>24-1, 1))
		if len(body.rest) >= 6 {
			kinds[id] = string(body.rest[2:6])
		}
	}
	return kinds
}

// eachExtent yields the stretches of the file that hold the items, in the order of its index.
func (f heifFile) eachExtent(yield func(item int, extent []byte) bool) {
	places := fields{inside(f.meta, "iloc")}
	version, sizes := places.number(4)>>24, places.number(2)
	idBytes := 2 + version/2*2
	for items := places.number(idBytes); items > 0 && len(places.rest) > 0; items-- {
		id := places.number(idBytes)
		places.number(2*min(version, 1) + 2) // how and where it is stored
		base := places.number(sizes >> 4 & 15)
		for extents := places.number(2); extents > 0 && len(places.rest) > 0; extents-- {
			places.number(sizes & 15 * min(version, 1))
			start, length := base+places.number(sizes>>12), places.number(sizes>>8&15)
			if start >= 0 && length > 0 && start < len(f.data) && !yield(id, f.data[start:][:min(length, len(f.data)-start)]) {
				return
			}
		}
	}
}

// extents is [heifFile.eachExtent] by item. It stops once they add up to more than the file.
func (f heifFile) extents() map[int][][]byte {
	extents, total := map[int][][]byte{}, 0
	for item, extent := range f.eachExtent {
		if total += len(extent); total > 2*len(f.data) {
			break
		}
		extents[item] = append(extents[item], extent)
	}
	return extents
}

type reference struct {
	from int
	to   []int
}

// references lists those of a kind: "thmb" from a thumbnail to its picture, "dimg" from a grid to its tiles.
func (f heifFile) references(kind string) (found []reference) {
	list := fields{inside(f.meta, "iref")}
	idBytes, _ := list.versionAndFlags()
	for _, b := range boxes(list.rest) {
		body := fields{b.body}
		r := reference{from: body.number(idBytes)}
		for count := body.number(2); count > 0 && len(body.rest) > 0; count-- {
			r.to = append(r.to, body.number(idBytes))
		}
		if b.kind == kind {
			found = append(found, r)
		}
	}
	return found
}

// fields reads big-endian numbers, and zeros past the end.
type fields struct{ rest []byte }

func (f *fields) number(bytes int) (value int) {
	for range bytes {
		value <<= 8
		if len(f.rest) > 0 {
			value, f.rest = value|int(f.rest[0]), f.rest[1:]
		}
	}
	return value
}

// versionAndFlags reads the start of a box. The version sets the width of item ids.
func (f *fields) versionAndFlags() (idBytes, flags int) {
	return 2 + 2*min(f.number(1), 1), f.number(3)
}
