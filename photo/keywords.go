package photo

import (
	"fmt"
	"slices"
	"strings"

	"facefold/internal/seq"
	"facefold/photo/internal/xmp"
)

// keywordList is a place in XMP where programs keep keywords.
type keywordList struct {
	xmp.Property
	// separator joins the levels of a hierarchy. It is empty for a flat list.
	separator string
}

var (
	subjects = keywordList{xmp.Property{Prefix: "dc", Space: "http://purl.org/dc/elements/1.1/", Name: "subject"}, ""}
	// A program that finds one of the hierarchies may read no other list.
	keywordLists = []keywordList{
		subjects,
		{xmp.Property{Prefix: "lr", Space: "http://ns.adobe.com/lightroom/1.0/", Name: "hierarchicalSubject"}, "|"},
		{xmp.Property{Prefix: "digiKam", Space: digiKamPick.Space, Name: "TagsList"}, "/"},
	}
)

func (l keywordList) in(packet *xmp.Packet) []string {
	return seq.Map(packet.Node(l.Property).Items(), xmp.Node.Text)
}

// has tells whether the list has a name, at any level.
func (l keywordList) has(packet *xmp.Packet, name string) bool {
	return slices.ContainsFunc(l.in(packet), func(keyword string) bool {
		return keyword == name || l.separator != "" && strings.HasSuffix(keyword, l.separator+name)
	})
}

// keywordFor returns the entry that stands for a person.
func (l keywordList) keywordFor(name string) string {
	if l.separator == "" {
		return name
	}
	return "People" + l.separator + name
}

func (l keywordList) with(packet *xmp.Packet, keyword string) (*xmp.Packet, error) {
	list := packet.Node(l.Property)
	if !list.Exists() {
		return packet.WithProperty(xmp.Value{Property: l.Property, Items: []xmp.Value{{Text: keyword}}})
	}
	more, err := packet.WithItem(list, xmp.Value{Text: keyword})
	if err != nil {
		return nil, fmt.Errorf("no keyword can be added to its %s:%s: %w", l.Prefix, l.Name, err)
	}
	return more, nil
}

// withKeyword adds a name to the flat list, and to each hierarchy that is in use and can hold it.
func withKeyword(packet *xmp.Packet, name string) (_ *xmp.Packet, err error) {
	for _, list := range keywordLists {
		isFlat := list.separator == ""
		takesIt := isFlat || len(list.in(packet)) > 0 && !strings.Contains(name, list.separator)
		if takesIt && !list.has(packet, name) {
			if packet, err = list.with(packet, list.keywordFor(name)); err != nil {
				return nil, err
			}
		}
	}
	return packet, nil
}

// withoutKeyword removes what [withKeyword] added.
func withoutKeyword(packet *xmp.Packet, name string) (_ *xmp.Packet, err error) {
	for _, list := range keywordLists {
		if at := slices.Index(list.in(packet), list.keywordFor(name)); at >= 0 {
			if packet, err = packet.WithoutItem(packet.Node(list.Property).Items()[at]); err != nil {
				return nil, err
			}
		}
	}
	return packet, nil
}

// withEmbeddedKeywords starts a sidecar's keywords with those inside its photo, which a list of names would hide.
func withEmbeddedKeywords(packet *xmp.Packet, file string) (*xmp.Packet, error) {
	if packet.Node(subjects.Property).Exists() {
		return packet, nil
	}
	inside, err := readEmbedded(file)
	if err != nil {
		return nil, err
	}
	for _, list := range keywordLists {
		var keywords []string
		if inside.packet != nil {
			keywords = list.in(inside.packet)
		}
		if len(keywords) == 0 && list == subjects {
			keywords = inside.iptcKeywords
		}
		if len(keywords) == 0 || packet.Node(list.Property).Exists() {
			continue
		}
		items := seq.Map(keywords, func(keyword string) xmp.Value { return xmp.Value{Text: keyword} })
		if packet, err = packet.WithProperty(xmp.Value{Property: list.Property, Items: items}); err != nil {
			return nil, err
		}
	}
	return packet, nil
}
