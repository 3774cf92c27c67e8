package photo

import (
	"crypto/sha256"
	"fmt"
	"image"
	"slices"

	"facefold/internal/seq"
	"facefold/photo/internal/xmp"
)

var (
	// traceList lies outside the regions, so it is still there when a person has removed one or all of them.
	traceList = xmp.Property{Prefix: "facefold", Space: ownSpace, Name: "Named"}
	// nameDigest stands for the name, which should not stay in a file that a person has removed it from.
	nameDigest = xmp.Property{Prefix: "facefold", Space: ownSpace, Name: "Digest"}
)

// trace records that facefold has written a name for a face in some file.
type trace struct {
	digest string
	box    image.Rectangle
}

func digestOfName(name string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(name))) }

func (t trace) isOf(r region) bool {
	return t.digest == digestOfName(r.name) && fitOf(t.box, r.box) > 0
}

// traces is a list of them.
type traces []trace

func (list traces) have(r region) bool {
	return slices.ContainsFunc(list, func(t trace) bool { return t.isOf(r) })
}

func (f frame) tracesIn(packet *xmp.Packet) traces {
	return seq.Map(packet.Node(traceList).Items(), func(item xmp.Node) trace {
		return trace{digest: item.Field(nameDigest).Text(), box: f.boxOf(item.Field(regionField("Area")))}
	})
}

// removedFrom returns the traces of the faces that have no name among a packet's regions any more.
func (f frame) removedFrom(packet *xmp.Packet, regions []region) traces {
	return seq.Filter(f.tracesIn(packet), func(t trace) bool {
		return !slices.ContainsFunc(regions, func(r region) bool { return r.isNamedFace() && fitOf(t.box, r.box) > 0 })
	})
}

// withTrace returns the packet with a trace of the region.
func (f frame) withTrace(packet *xmp.Packet, r region) (*xmp.Packet, error) {
	if f.tracesIn(packet).have(r) {
		return packet, nil
	}
	value := xmp.Value{Fields: []xmp.Value{f.areaOf(r.box), {Property: nameDigest, Text: digestOfName(r.name)}}}
	if list := packet.Node(traceList); list.Exists() {
		return packet.WithItem(list, value)
	}
	return packet.WithProperty(xmp.Value{Property: traceList, Items: []xmp.Value{value}})
}
