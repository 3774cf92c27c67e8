package xmp

import (
	"encoding/xml"
	"slices"
	"strings"
)

var (
	rdfItem  = xml.Name{Space: rdf, Local: "li"}
	rdfLists = []xml.Name{{Space: rdf, Local: "Bag"}, {Space: rdf, Local: "Seq"}, {Space: rdf, Local: "Alt"}}
)

// Node is a value in a packet: a text, a structure or a list. The zero Node stands for an absent one.
type Node struct{ element *element }

// Node returns a top-level property.
func (p *Packet) Node(property Property) Node {
	for _, description := range p.descriptions {
		if node := (Node{description}).Field(property); node.Exists() {
			return node
		}
	}
	return Node{}
}

// Exists tells whether the packet has the value.
func (n Node) Exists() bool { return n.element != nil }

// Text returns a simple value, without the space around it.
func (n Node) Text() string {
	if !n.Exists() {
		return ""
	}
	return strings.TrimSpace(string(n.element.text))
}

// Field returns one of a structure's fields, which RDF may give as an attribute or as an element.
func (n Node) Field(property Property) Node {
	if !n.Exists() {
		return Node{}
	}
	holder := n.element.holder()
	for _, attribute := range holder.attributes {
		if property.matches(attribute.Name) {
			return Node{&element{text: []byte(attribute.Value)}}
		}
	}
	for _, child := range holder.children {
		if property.matches(child.name) {
			return Node{child}
		}
	}
	return Node{}
}

// Items returns those of a list.
func (n Node) Items() (items []Node) {
	list := n.list()
	if list == nil {
		return nil
	}
	for _, child := range list.children {
		if child.name == rdfItem {
			items = append(items, Node{child})
		}
	}
	return items
}

// list returns the element that holds the items, or nil.
func (n Node) list() *element {
	if !n.Exists() {
		return nil
	}
	for _, child := range n.element.children {
		if slices.Contains(rdfLists, child.name) {
			return child
		}
	}
	return nil
}

// holder returns the element that has a structure's fields, which RDF may wrap in a description.
func (e *element) holder() *element {
	if len(e.children) == 1 && e.children[0].name == rdfDescription {
		return e.children[0]
	}
	return e
}

// namespaceOf returns what a prefix stands for at the element, or "".
func (e *element) namespaceOf(prefix string) string {
	for ; e != nil; e = e.parent {
		for _, attribute := range e.attributes {
			if attribute.Name == (xml.Name{Space: "xmlns", Local: prefix}) {
				return attribute.Value
			}
		}
	}
	return ""
}
