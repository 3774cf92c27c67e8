// Package xmp reads and changes properties of an XMP packet, and leaves every other byte as it is.
package xmp

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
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
	// values are those of the top-level properties, be they attributes or elements, in the order of the text.
	values []value
	// container is the content of rdf:RDF.
	container *slot
	// description is the first in the container, or nil. It takes new properties.
	description *description
	// descriptions hold the top-level properties.
	descriptions []*element
	// meanings has the namespaces that each prefix stands for anywhere in the packet.
	meanings map[string][]string
}

type value struct {
	name xml.Name
	text string
	slot slot
	// nested is set for a list or a structure.
	nested bool
}

// slot is a stretch of the packet that other text may replace.
type slot struct {
	from, to int
	// An element such as <a/> needs these around the text, to be opened and closed.
	before, after string
}

func (s slot) fill(data []byte, text string) []byte {
	return slices.Concat(data[:s.from], []byte(s.before+text+s.after), data[s.to:])
}

type description struct {
	attributes []xml.Attr
	// end is where its attributes end.
	end int
}

// matches allows for programs that drop a namespace's last slash, or that do not declare it.
func (p Property) matches(name xml.Name) bool {
	if name.Local != p.Name {
		return false
	}
	return strings.TrimSuffix(name.Space, "/") == strings.TrimSuffix(p.Space, "/") || name.Space == p.Prefix
}

// Values returns the text of a property each time that it is given and not blank. Valid XMP gives it once at most.
// A list or a structure has its markup as its text.
func (p *Packet) Values(property Property) (texts []string) {
	for _, v := range p.values {
		if text := strings.TrimSpace(v.text); text != "" && property.matches(v.name) {
			texts = append(texts, text)
		}
	}
	return texts
}

// Get returns the first of a property's [Packet.Values], or "".
func (p *Packet) Get(property Property) string {
	if texts := p.Values(property); texts != nil {
		return texts[0]
	}
	return ""
}

// With returns the packet with a property set to a number. It refuses to replace a list or a structure.
func (p *Packet) With(property Property, number int) (*Packet, error) {
	text := strconv.Itoa(number)
	data := p.Bytes
	isPresent := false
	for _, v := range slices.Backward(p.values) { // so that the slots still to be filled do not move
		if !property.matches(v.name) {
			continue
		}
		if v.nested {
			return nil, fmt.Errorf("its %s:%s is no simple value", property.Prefix, property.Name)
		}
		data = v.slot.fill(data, text)
		isPresent = true
	}
	if !isPresent {
		data = p.add(property, text)
	}
	return Parse(data)
}

// add returns the packet's text with a new attribute on its description.
func (p *Packet) add(property Property, text string) []byte {
	prefix := p.prefixFor(property.Prefix, property.Space)
	declaration := fmt.Sprintf("\n   xmlns:%s=%q", prefix, property.Space)
	attribute := fmt.Sprintf("\n   %s:%s=%q", prefix, property.Name, text)
	if p.description == nil {
		return p.addDescription(declaration + attribute)
	}
	declares := func(a xml.Attr) bool { return a.Name == xml.Name{Space: "xmlns", Local: prefix} }
	if !slices.ContainsFunc(p.description.attributes, declares) {
		attribute = declaration + attribute
	}
	return slot{from: p.description.end, to: p.description.end}.fill(p.Bytes, attribute)
}

// addDescription returns the packet's text with a first description, which has some attributes.
func (p *Packet) addDescription(attributes string) []byte {
	const format = `<%[1]s:Description xmlns:%[1]s=%[2]q %[1]s:about=""%[3]s/>`
	start := *p.container
	if start.after == "" {
		start.to = start.from
	}
	return start.fill(p.Bytes, fmt.Sprintf(format, p.prefixFor("rdf", rdf), rdf, attributes))
}

// prefixFor returns a prefix that can be declared for a namespace without changing what any other name means.
func (p *Packet) prefixFor(usual, space string) string {
	isOther := func(meaning string) bool { return meaning != space }
	prefix := usual
	for number := 1; slices.ContainsFunc(p.meanings[prefix], isOther); number++ {
		prefix = usual + strconv.Itoa(number)
	}
	return prefix
}
