package xmp

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Value is a property to be written. It has a text, or the fields of a structure, or the items of an unordered list.
type Value struct {
	Property
	Text   string
	Fields []Value
	// Items is not nil for a list. They need no Property.
	Items []Value
}

var (
	bag  = Property{Prefix: "rdf", Space: rdf, Name: "Bag"}
	item = Property{Prefix: "rdf", Space: rdf, Name: "li"}
)

// WithProperty returns the packet with one more top-level property.
func (p *Packet) WithProperty(value Value) (_ *Packet, err error) {
	if p.descriptions == nil {
		if p, err = Parse(p.addDescription("")); err != nil {
			return nil, err
		}
	}
	return p.withChild(p.descriptions[0], value)
}

// WithItem returns the packet with one more item at the end of one of its lists.
func (p *Packet) WithItem(list Node, value Value) (*Packet, error) {
	if list.list() == nil {
		return nil, errors.New("it is no list")
	}
	value.Property = item
	return p.withChild(list.list(), value)
}

// WithoutItem returns the packet without one of the items that [Node.Items] returned.
func (p *Packet) WithoutItem(item Node) (*Packet, error) {
	before := bytes.TrimRight(p.Bytes[:item.element.from], space)
	return Parse(slices.Concat(before, p.Bytes[item.element.to:]))
}

const space = " \t\r\n"

// withChild puts a value on a line of its own, after all else that an element holds.
func (p *Packet) withChild(parent *element, value Value) (*Packet, error) {
	lineStart := bytes.LastIndexByte(p.Bytes[:parent.from], '\n') + 1
	line := p.Bytes[lineStart:parent.from]
	margin := "\n" + string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])

	w := writer{packet: p, parent: parent}
	w.write(value, margin+" ")
	if w.err != nil {
		return nil, w.err
	}
	text := w.text.String()
	nameEnd := len(margin+" ") + len(tagName.FindString(strings.TrimLeft(text, space)))
	text = text[:nameEnd] + strings.Join(w.declarations, "") + text[nameEnd:]

	end := p.contentOf(parent, parent.closing)
	if end.after == "" {
		end.from = len(bytes.TrimRight(p.Bytes[:end.to], space))
		end.to = end.from
	} else {
		text += margin
	}
	return Parse(end.fill(p.Bytes, text))
}

// writer spells out a value that is to stand in an element of a packet.
type writer struct {
	packet *Packet
	parent *element
	text   strings.Builder
	// declarations are those of the namespaces that the parent does not know.
	declarations []string
	err          error
}

// write starts each line with the margin.
func (w *writer) write(value Value, margin string) {
	name := w.nameOf(value.Property)
	w.text.WriteString(margin + "<" + name)
	switch {
	case value.Items != nil:
		list := w.nameOf(bag)
		w.text.WriteString(">" + margin + " <" + list + ">")
		for _, one := range value.Items {
			one.Property = item
			w.write(one, margin+"  ")
		}
		w.text.WriteString(margin + " </" + list + ">" + margin)
	case value.Fields != nil:
		parseType := w.nameOf(Property{Prefix: "rdf", Space: rdf, Name: "parseType"})
		w.text.WriteString(" " + parseType + `="Resource">`)
		for _, field := range value.Fields {
			w.write(field, margin+" ")
		}
		w.text.WriteString(margin)
	default:
		if !utf8.ValidString(value.Text) || strings.ContainsFunc(value.Text, isForbidden) {
			w.err = fmt.Errorf("%q has a character that XMP cannot hold", value.Text)
		}
		w.text.WriteString(">")
		_ = xml.EscapeText(&w.text, []byte(value.Text)) // a strings.Builder cannot fail
	}
	w.text.WriteString("</" + name + ">")
}

func (w *writer) nameOf(property Property) string {
	prefix := w.packet.prefixFor(property.Prefix, property.Space)
	declaration := fmt.Sprintf(" xmlns:%s=%q", prefix, property.Space)
	if w.parent.namespaceOf(prefix) != property.Space && !slices.Contains(w.declarations, declaration) {
		w.declarations = append(w.declarations, declaration)
	}
	return prefix + ":" + property.Name
}

// isForbidden knows the characters that XML 1.0 has no way to write.
func isForbidden(r rune) bool {
	return r < ' ' && !strings.ContainsRune(space, r) || r == 0xFFFE || r == 0xFFFF
}
