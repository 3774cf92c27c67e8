package xmp

import (
	"strings"
	"testing"
)

// FuzzWithProperty checks that any packet takes a list and an item, that text stays text, and that no byte is lost.
func FuzzWithProperty(f *testing.F) {
	for _, example := range examples {
		f.Add(example.packet, `</rdf:li>&amp; "a" ]]>`)
	}
	list := Property{Prefix: "xmp", Space: "urn:for-this-test", Name: "ListForThisTest"}
	f.Fuzz(func(t *testing.T, data, text string) {
		packet, err := Parse([]byte(data))
		if err != nil || strings.Contains(data, list.Name) {
			return
		}
		one, err := packet.WithProperty(Value{Property: list, Items: []Value{{Text: text}}})
		if err != nil && strings.Contains(err.Error(), "cannot hold") {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		two, err := one.WithItem(one.Node(list), Value{Fields: []Value{{Property: rating, Text: text}}})
		if err != nil {
			t.Fatal(err)
		}
		items := two.Node(list).Items()
		if want := strings.TrimSpace(text); items[0].Text() != want || items[1].Field(rating).Text() != want {
			t.Fatalf("%q became %s", text, two.Bytes)
		}
		if two.Get(rating) != packet.Get(rating) || !isSubsequence([]byte(data), two.Bytes) {
			t.Fatalf("something was lost in %s", two.Bytes)
		}
		if back, err := two.WithoutItem(items[1]); err != nil || string(back.Bytes) != string(one.Bytes) {
			t.Fatalf("removing the item does not give %s again: %v", one.Bytes, err)
		}
	})
}
