// Package xmp reads and sets simple properties of an XMP packet, and leaves every other byte as it is.
package xmp

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// Property is a name, and the prefix that its namespace usually has.
type Property struct{ Prefix, Space, Name string }

// Empty is a packet with no properties.
const Empty = `<?xpacket begin="` + "\ufeff" + `" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about=""/>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>
`

const rdf = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"

// Packet is parsed XMP.
type Packet struct {
	Bytes []byte
	// values has the span of each top-level property's text, be it an attribute or an element.
	values map[xml.Name][2]int
	// The first description has these attributes, and takes another at insertAt.
	attributes []xml.Attr
	insertAt   int
}

var (
	attribute = regexp.MustCompile(`=\s*("[^"]*"|'[^']*')`)
	tagEnd    = regexp.MustCompile(`\s*/?>$`)
)

// Parse refuses what is not well-formed XML with a description.
func Parse(data []byte) (*Packet, error) {
	p, decoder := &Packet{Bytes: data, values: map[xml.Name][2]int{}}, xml.NewDecoder(bytes.NewReader(bytes.TrimRight(data, "\x00")))
	var open []xml.Name
	inDescription := func(depth int) bool {
		return depth >= 2 && open[depth-2] == xml.Name{Space: rdf, Local: "RDF"} && open[depth-1] == xml.Name{Space: rdf, Local: "Description"}
	}
	for content := 0; ; {
		from := int(decoder.InputOffset())
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && p.insertAt > 0 {
			return p, nil
		} else if errors.Is(err, io.EOF) {
			return nil, errors.New("it holds no XMP description")
		} else if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if open, content = append(open, token.Name), int(decoder.InputOffset()); inDescription(len(open)) {
				p.describe(token, from, content)
			}
		case xml.EndElement:
			if open = open[:len(open)-1]; inDescription(len(open)) && !bytes.HasSuffix(data[:content], []byte("/>")) {
				p.values[token.Name] = [2]int{content, from}
			}
		}
	}
}

func (p *Packet) describe(element xml.StartElement, from, to int) {
	tag := p.Bytes[from:to]
	for i, span := range attribute.FindAllSubmatchIndex(tag, len(element.Attr)) {
		p.values[element.Attr[i].Name] = [2]int{from + span[2] + 1, from + span[3] - 1}
	}
	if p.insertAt == 0 {
		p.attributes, p.insertAt = element.Attr, from+tagEnd.FindIndex(tag)[0]
	}
}

// Get returns a property's text, or "".
func (p *Packet) Get(property Property) string {
	span := p.values[xml.Name{Space: property.Space, Local: property.Name}]
	return strings.TrimSpace(string(p.Bytes[span[0]:span[1]]))
}

// With returns the packet with a property set to a number.
func (p *Packet) With(property Property, value int) (*Packet, error) {
	text := fmt.Sprint(value)
	span, present := p.values[xml.Name{Space: property.Space, Local: property.Name}]
	if !present {
		span, text = [2]int{p.insertAt, p.insertAt}, fmt.Sprintf("\n   %s:%s=%q", property.Prefix, property.Name, text)
		if !slices.ContainsFunc(p.attributes, func(a xml.Attr) bool { return a.Name == xml.Name{Space: "xmlns", Local: property.Prefix} }) {
			text = fmt.Sprintf("\n   xmlns:%s=%q%s", property.Prefix, property.Space, text)
		}
	}
	changed, err := Parse(slices.Concat(p.Bytes[:span[0]], []byte(text), p.Bytes[span[1]:]))
	if err == nil && changed.Get(property) != fmt.Sprint(value) {
		err = fmt.Errorf("it gives the prefix %s another meaning", property.Prefix)
	}
	return changed, err
}
