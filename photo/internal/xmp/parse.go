package xmp

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
)

var (
	rdfContainer   = xml.Name{Space: rdf, Local: "RDF"}
	rdfDescription = xml.Name{Space: rdf, Local: "Description"}

	attributeValue = regexp.MustCompile(`=\s*("[^"]*"|'[^']*')`)
	tagName        = regexp.MustCompile(`^<([^\s/>]+)`)
	tagEnd         = regexp.MustCompile(`\s*/?>$`)
)

// Parse refuses what is not well-formed XML in UTF-8 with an rdf:RDF element.
func Parse(data []byte) (*Packet, error) {
	p := parser{Packet: &Packet{Bytes: data, meanings: map[string][]string{}}}
	unpadded := bytes.TrimRight(data, "\x00")
	decoder := xml.NewDecoder(bytes.NewReader(unpadded))
	for {
		from := int(decoder.InputOffset())
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			p.start(token, from, int(decoder.InputOffset()))
		case xml.CharData:
			p.text(token)
		case xml.EndElement:
			p.end(from, int(decoder.InputOffset()))
		}
	}
	if p.container == nil {
		return nil, errors.New("it holds no XMP")
	}
	return p.Packet, nil
}

// role is what an element is to the packet.
type role int

const (
	wrapperRole role = iota
	containerRole
	descriptionRole
	propertyRole
	otherRole
)

// element is one of the packet's XML elements.
type element struct {
	name       xml.Name
	attributes []xml.Attr
	role       role
	parent     *element
	children   []*element
	// Its start tag lies between from and content, and its end tag between closing and to.
	from, content, closing, to int
	text                       []byte
	nested                     bool
}

type parser struct {
	*Packet
	open []*element
}

func (p *parser) start(tag xml.StartElement, from, to int) {
	p.noteMeanings(tag)
	parent := &element{role: wrapperRole}
	if len(p.open) > 0 {
		parent = p.open[len(p.open)-1]
	}
	parent.nested = true
	opened := &element{name: tag.Name, attributes: tag.Attr, parent: parent, from: from, content: to}
	opened.role = roleOf(tag.Name, parent.role)
	parent.children = append(parent.children, opened)
	p.open = append(p.open, opened)
	switch opened.role {
	case descriptionRole:
		p.describe(tag, from, to)
		p.descriptions = append(p.descriptions, opened)
	case propertyRole:
		// RDF may give a structure's fields as attributes.
		isField := func(a xml.Attr) bool { return !isAboutSyntax(a.Name) }
		opened.nested = slices.ContainsFunc(tag.Attr, isField)
	}
}

func roleOf(name xml.Name, parent role) role {
	switch {
	case parent == wrapperRole && name == rdfContainer:
		return containerRole
	case parent == wrapperRole:
		return wrapperRole
	case parent == containerRole && name == rdfDescription:
		return descriptionRole
	case parent == descriptionRole:
		return propertyRole
	}
	return otherRole
}

// isAboutSyntax knows the attributes that declare a namespace, or give a value's language or type.
func isAboutSyntax(name xml.Name) bool {
	return name.Space == "xmlns" || slices.Contains([]string{"xmlns", "lang", "datatype"}, name.Local)
}

func (p *parser) noteMeanings(tag xml.StartElement) {
	// The decoder gives an undeclared prefix as its own namespace.
	p.note(tag.Name.Space, tag.Name.Space)
	for _, attribute := range tag.Attr {
		if attribute.Name.Space == "xmlns" {
			p.note(attribute.Name.Local, attribute.Value)
		} else {
			p.note(attribute.Name.Space, attribute.Name.Space)
		}
	}
}

func (p *parser) note(prefix, meaning string) {
	if len(p.meanings[prefix]) < 2 && !slices.Contains(p.meanings[prefix], meaning) { // two already rule it out
		p.meanings[prefix] = append(p.meanings[prefix], meaning)
	}
}

// describe notes the properties that a description has as attributes.
func (p *parser) describe(tag xml.StartElement, from, to int) {
	written := p.Bytes[from:to]
	for i, quoted := range attributeValue.FindAllSubmatchIndex(written, len(tag.Attr)) {
		inQuotes := slot{from: from + quoted[2] + 1, to: from + quoted[3] - 1}
		p.values = append(p.values, value{name: tag.Attr[i].Name, text: tag.Attr[i].Value, slot: inQuotes})
	}
	if p.description == nil {
		p.description = &description{attributes: tag.Attr, end: from + tagEnd.FindIndex(written)[0]}
	}
}

func (p *parser) text(text []byte) {
	if len(p.open) == 0 {
		return
	}
	inner := p.open[len(p.open)-1]
	inner.text = append(inner.text, text...)
}

// end closes the innermost element, whose end tag lies between two offsets.
func (p *parser) end(at, to int) {
	closed := p.open[len(p.open)-1]
	closed.closing, closed.to = at, to
	p.open = p.open[:len(p.open)-1]
	switch {
	case closed.role == containerRole && p.container == nil:
		p.container = new(p.contentOf(closed, at))
	case closed.role == propertyRole:
		if closed.nested {
			closed.text = p.Bytes[closed.from:at]
		}
		content := p.contentOf(closed, at)
		p.values = append(p.values, value{closed.name, string(closed.text), content, closed.nested})
	}
}

func (p *Packet) contentOf(e *element, end int) slot {
	const selfClosing = "/>"
	tag := p.Bytes[e.from:e.content]
	if !bytes.HasSuffix(tag, []byte(selfClosing)) {
		return slot{from: e.content, to: end}
	}
	name := string(tagName.FindSubmatch(tag)[1])
	return slot{from: e.content - len(selfClosing), to: e.content, before: ">", after: "</" + name + ">"}
}
