package xmp

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var rating = Property{Prefix: "xmp", Space: "http://ns.adobe.com/xap/1.0/", Name: "Rating"}

const declared = ` xmlns:xmp="http://ns.adobe.com/xap/1.0/"`

func inRDF(content string) string {
	return `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="` + rdf + `">` + content + `</rdf:RDF></x:xmpmeta>`
}

func described(attributes, elements string) string {
	return inRDF(`<rdf:Description` + attributes + `>` + elements + `</rdf:Description>`)
}

// examples are packets with their rating, and a stretch of what setting it to 4 makes of them.
var examples = map[string]struct{ packet, rating, becomes string }{
	"empty":          {Empty, "", `xmp:Rating="4"/>`},
	"attribute":      {described(declared+` xmp:Label='a="b"' xmp:Rating = '2'`, ""), "2", `xmp:Rating = '4'`},
	"element":        {described(declared, "<xmp:Rating>\r\n 2 </xmp:Rating>"), "2", "<xmp:Rating>4</xmp:Rating>"},
	"empty element":  {described(declared, "<xmp:Rating />"), "", "<xmp:Rating >4</xmp:Rating>"},
	"entity":         {described(declared+` xmp:Rating="&#50;"`, ""), "2", `xmp:Rating="4"`},
	"CDATA":          {described(declared, "<xmp:Rating><!-- --><![CDATA[2]]></xmp:Rating>"), "2", ">4<"},
	"default space":  {described("", `<Rating xmlns="`+rating.Space+`">2</Rating>`), "2", ">4</Rating>"},
	"undeclared":     {described(` xmp:Rating="2"`, ""), "2", `xmp:Rating="4"`},
	"mark and zeros": {"\ufeff" + described(declared+` xmp:Rating="2"`, "") + "\x00\x00", "2", "meta>\x00\x00"},
	"no description": {inRDF("\n"), "", `xmp:Rating="4"/>` + "\n</rdf:RDF>"},
	"closed RDF":     {`<r:RDF xmlns:r="` + rdf + `"/>`, "", `xmp:Rating="4"/></r:RDF>`},
	"given twice": {
		described(declared+` xmp:Rating="2"`, "<xmp:Rating>3</xmp:Rating>"), "2", `"4"><xmp:Rating>4<`,
	},
	"second description": {
		inRDF(`<rdf:Description/><rdf:Description` + declared + ` xmp:Rating="2"/>`), "2", `Rating="4"/></rdf:RDF>`,
	},
	"another photo's": {
		described(declared, `<xmp:Pantry><rdf:Description xmp:Rating="2"/></xmp:Pantry>`), "", `xmp:Rating="2"`,
	},
	"prefix in other use": {
		`<a xmlns:xmp="urn:other">` + described("", "<xmp:Rating>2</xmp:Rating>") + "</a>", "", `xmp1:Rating="4"`,
	},
}

func TestReadingAndSetting(t *testing.T) {
	for name, example := range examples {
		t.Run(name, func(t *testing.T) {
			packet, err := Parse([]byte(example.packet))
			if err != nil {
				t.Fatal(err)
			}
			if got := packet.Get(rating); got != example.rating {
				t.Errorf("the rating is %q, want %q", got, example.rating)
			}
			changed, err := packet.With(rating, 4)
			if err != nil {
				t.Fatal(err)
			}
			if !strings.Contains(string(changed.Bytes), example.becomes) {
				t.Errorf("it became %s", changed.Bytes)
			}
		})
	}
}

func TestAStructureIsNotReplaced(t *testing.T) {
	for _, element := range []string{
		`<xmp:Rating><rdf:Bag><rdf:li>2</rdf:li><rdf:li/></rdf:Bag></xmp:Rating>`,
		`<xmp:Rating rdf:value="2"/>`,
	} {
		packet, err := Parse([]byte(described(declared, element)))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := packet.With(rating, 4); err == nil || packet.Get(rating) == "" {
			t.Errorf("%s reads as %q, and setting it gives %v", element, packet.Get(rating), err)
		}
	}
}

// FuzzWith checks that setting a property sets it, and changes nothing else.
func FuzzWith(f *testing.F) {
	for _, example := range examples {
		f.Add([]byte(example.packet), 4)
	}
	f.Fuzz(func(t *testing.T, data []byte, number int) {
		original := bytes.Clone(data)
		packet, err := Parse(data)
		if err != nil {
			return
		}
		changed, err := packet.With(rating, number)
		if err != nil {
			if !strings.Contains(err.Error(), "no simple value") {
				t.Fatalf("the edit broke the packet: %v", err)
			}
			return
		}
		if !bytes.Equal(data, original) {
			t.Fatal("the input was written to")
		}
		if got := slices.Compact(changed.Values(rating)); !slices.Equal(got, []string{strconv.Itoa(number)}) {
			t.Fatalf("the rating is %q in %s", got, changed.Bytes)
		}
		if again, err := changed.With(rating, number); err != nil || !bytes.Equal(again.Bytes, changed.Bytes) {
			t.Fatalf("setting it again changes %s, or gives %v", changed.Bytes, err)
		}
		if before, after := allButRating(data), allButRating(changed.Bytes); !slices.Equal(before, after) {
			t.Fatalf("%q became %q", before, after)
		}
		if !bytes.Contains(data, []byte("Rating")) && !isSubsequence(data, changed.Bytes) {
			t.Fatalf("bytes were lost in %s", changed.Bytes)
		}
	})
}

// allButRating lists what a packet means apart from its own rating, without the package's parser.
// It leaves out declarations of namespaces, and the descriptions' own tags, since an edit may add those.
func allButRating(data []byte) (meanings []string) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	var open []xml.Name
	isDescription := func(depth int) bool {
		return depth > 0 && open[depth] == rdfDescription && slices.Index(open, rdfContainer) == depth-1
	}
	inRating := func() bool {
		depth := len(open) - 1
		return depth > 0 && rating.matches(open[depth]) && isDescription(depth-1)
	}
	for {
		token, err := decoder.Token()
		if err != nil {
			return meanings
		}
		switch token := token.(type) {
		case xml.StartElement:
			open = append(open, token.Name)
			meanings = append(meanings, meaningsOfTag(open, token.Attr, isDescription(len(open)-1))...)
		case xml.EndElement:
			open = open[:len(open)-1]
		default:
			if !inRating() {
				meanings = append(meanings, fmt.Sprintf("%v %s", open, token))
			}
		}
	}
}

func meaningsOfTag(path []xml.Name, attributes []xml.Attr, isDescription bool) (meanings []string) {
	if !isDescription {
		meanings = append(meanings, fmt.Sprint(path))
	}
	for _, a := range attributes {
		mayBeAdded := rating.matches(a.Name) || a == xml.Attr{Name: xml.Name{Space: rdf, Local: "about"}}
		if a.Name.Space != "xmlns" && (!isDescription || !mayBeAdded) {
			meanings = append(meanings, fmt.Sprint(path, a))
		}
	}
	return meanings
}

func isSubsequence(part, whole []byte) bool {
	for _, b := range whole {
		if len(part) > 0 && part[0] == b {
			part = part[1:]
		}
	}
	return len(part) == 0
}
