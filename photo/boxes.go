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

// primaryProperties returns the properties of a file's main image, in the order in which they apply.
func primaryProperties(data []byte) (properties []box) {
	meta := fields{inside(data, "meta")}
	meta.versionAndFlags()
	primary := fields{inside(meta.rest, "pitm")}
	idBytes, _ := primary.versionAndFlags()
	primaryID := primary.number(idBytes)

	store := inside(meta.rest, "iprp")
	all, links := boxes(inside(store, "ipco")), fields{inside(store, "ipma")}
	idBytes, flags := links.versionAndFlags()
	indexBytes := 1 + flags&1
	for items := links.number(4); items > 0 && len(links.rest) > 0 && properties == nil; items-- {
		id := links.number(idBytes)
		for range links.number(1) {
			index := links.number(indexBytes) & (1<<(8*indexBytes-1) - 1) // the top bit marks it as essential
			if id == primaryID && 1 <= index && index <= len(all) && len(all[index-1].body) > 0 {
				properties = append(properties, all[index-1])
			}
		}
	}
	return properties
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
