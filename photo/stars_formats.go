package photo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"facefold/photo/internal/xmp"
	"facefold/photo/sidecar"
)

// starProperty is a place in XMP where some program keeps stars.
type starProperty struct {
	xmp.Property
	isPercent bool
}

// ownSpace is the namespace of facefold's properties. Its number is their version.
const ownSpace = "urn:facefold:xmp:1/"

var (
	xmpRating = xmp.Property{Prefix: "xmp", Space: "http://ns.adobe.com/xap/1.0/", Name: "Rating"}
	// starProperties has the standard one first, since that is believed where they differ.
	starProperties = []starProperty{
		{Property: xmpRating},
		{Property: xmp.Property{Prefix: "acdsee", Space: "http://ns.acdsee.com/iptc/1.0/", Name: "rating"}},
		{Property: windowsRating, isPercent: true},
		{Property: xmp.Property{Prefix: "xmp", Space: xmpRating.Space, Name: "RatingPercent"}, isPercent: true},
	}
	windowsRating = xmp.Property{Prefix: "MicrosoftPhoto", Space: "http://ns.microsoft.com/photo/1.0/", Name: "Rating"}
	// mark repeats the stars that facefold gave. Once the two differ, a person has changed them.
	mark          = xmp.Property{Prefix: "facefold", Space: ownSpace, Name: "Stars"}
	digiKamPick   = xmp.Property{Prefix: "digiKam", Space: "http://www.digikam.org/ns/1.0/", Name: "PickLabel"}
	lightroomPick = xmp.Property{Prefix: "xmpDM", Space: "http://ns.adobe.com/xmp/1.0/DynamicMedia/", Name: "pick"}
)

// percents are what Windows writes for 1 to 5 stars.
var percents = [5]int{1, 25, 50, 75, 99}

// parseStars reads the value of a field, which is named for the message.
func parseStars(field, text string, isPercent bool) verdict {
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
	case number == 0:
		return verdict{kind: zero}
	case isPercent && number >= 1 && number <= 100:
		return verdict{kind: starred, stars: 1 + int(math.Round(number/25))}
	case !isPercent && number == Rejected:
		return verdict{kind: rejected}
	case !isPercent && number >= 0.5 && number <= 5:
		return verdict{kind: starred, stars: int(math.Round(number))}
	}
	return verdict{kind: unclear, text: fmt.Sprintf("%s is %.40q", field, text)}
}

// starFields are all that one packet, or one sidecar in another format, has on stars.
type starFields struct {
	// values has the most trusted first.
	values []verdict
	// mark is the number of stars that facefold gave, or 0.
	mark     int
	rejected bool
}

func (f *starFields) addPacket(packet *xmp.Packet) {
	f.mark = parseStars("", packet.Get(mark), false).stars
	if f.mark != 0 && packet.Get(xmpRating) == "" { // some managers clear stars by removing the property
		f.values = append(f.values, verdict{kind: zero})
	}
	for _, property := range starProperties {
		for _, text := range packet.Values(property.Property) {
			f.values = append(f.values, parseStars(property.Prefix+":"+property.Name, text, property.isPercent))
		}
	}
	f.rejected = packet.Get(digiKamPick) == "1" || packet.Get(lightroomPick) == "-1"
}

// verdict takes stars for facefold's only if these same fields hold an equal mark.
func (f *starFields) verdict() verdict {
	if f.rejected {
		return verdict{kind: rejected}
	}
	isGuess := func(v verdict) bool { return v.kind == starred && v.stars == f.mark }
	isPersons := func(v verdict) bool { return v.kind != zero && !isGuess(v) }
	persons := slices.IndexFunc(f.values, isPersons)
	saysZero := len(f.values) > 0 && f.values[0].kind == zero
	switch {
	case saysZero && (f.mark != 0 || persons >= 0): // a manager leaves other programs' fields as they were
		return verdict{kind: cleared}
	case saysZero:
		return verdict{kind: zero}
	case persons >= 0:
		return f.values[persons]
	case len(f.values) > 0:
		return verdict{kind: guessed}
	}
	return verdict{kind: silent}
}

// dropZeros is for a place that has 0 until somebody rates the photo there, so that it tells of no clearing.
func (f *starFields) dropZeros() {
	f.values = slices.DeleteFunc(f.values, func(v verdict) bool { return v.kind == zero })
}

// sidecarReaders are for the sidecars that can hold stars, by their extension.
var sidecarReaders = map[string]func(content []byte) (starFields, error){
	".xmp": readXMPStars,
	".pp3": readRawTherapeeStars,
	".dop": readPhotoLabStars,
	".on1": readON1Stars,
}

func sidecarVerdicts(paths []string) (verdicts []verdict, err error) {
	for _, path := range paths {
		read := sidecarReaders[strings.ToLower(filepath.Ext(path))]
		if read == nil {
			continue
		}
		file, err := sidecar.Read(path)
		if err != nil {
			return nil, err
		}
		if isBlank(file) {
			continue
		}
		fields, err := read(file.Content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		v := fields.verdict()
		v.path = path
		v.modified = file.Modified
		verdicts = append(verdicts, v)
	}
	return verdicts, nil
}

func isBlank(file sidecar.File) bool { return len(bytes.TrimSpace(file.Content)) == 0 }

func readXMPStars(content []byte) (fields starFields, err error) {
	packet, err := xmp.Parse(content)
	if err == nil {
		fields.addPacket(packet)
	}
	return fields, err
}

// readRawTherapeeStars reads the group General of a profile, where a rank of -1 means that none was set.
func readRawTherapeeStars(content []byte) (fields starFields, _ error) {
	group := ""
	for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
		key, text, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		text = strings.TrimSpace(text)
		switch {
		case strings.HasPrefix(key, "["):
			group = key
		case group != "[General]":
		case key == "Rank" && text != "-1":
			fields.values = append(fields.values, parseStars(key, text, false))
		case key == "InTrash":
			fields.rejected = text == "true"
		}
	}
	fields.dropZeros()
	return fields, nil
}

// photoLabField matches a line of the Lua table that DxO PhotoLab writes. Its early releases say Rank.
var photoLabField = regexp.MustCompile(`(?m)^\s*(Rating|Rank|ShouldProcess) = ([^,\r\n]*)`)

// readPhotoLabStars takes a photo for rejected only if each of its virtual copies is.
func readPhotoLabStars(content []byte) (fields starFields, _ error) {
	const rejectFlag = "1"
	var flags []string
	for _, match := range photoLabField.FindAllStringSubmatch(string(content), -1) {
		if key, text := match[1], match[2]; key == "ShouldProcess" {
			flags = append(flags, text)
		} else {
			fields.values = append(fields.values, parseStars(key, text, false))
		}
	}
	fields.rejected = slices.Equal(slices.Compact(flags), []string{rejectFlag})
	fields.keepBestFirst()
	return fields, nil
}

func readON1Stars(content []byte) (fields starFields, err error) {
	var file struct {
		Photos map[string]struct{ Metadata struct{ Rating any } }
	}
	if err := json.Unmarshal(content, &file); err != nil {
		return fields, err
	}
	for _, version := range file.Photos {
		if rating := version.Metadata.Rating; rating != nil {
			fields.values = append(fields.values, parseStars("Rating", fmt.Sprint(rating), false))
		}
	}
	fields.keepBestFirst()
	return fields, nil
}

// keepBestFirst is for values that are those of several versions of a photo.
func (f *starFields) keepBestFirst() {
	f.dropZeros()
	slices.SortFunc(f.values, func(a, b verdict) int { return int(b.kind) + b.stars - int(a.kind) - a.stars })
}

// embeddedVerdict takes a photo's Exif as further fields of its XMP, since managers write the two together.
func embeddedVerdict(path string) (verdict, error) {
	inside, err := readEmbedded(path)
	if err != nil {
		return verdict{}, err
	}
	var fields starFields
	if inside.packet != nil {
		fields.addPacket(inside.packet)
	}
	fields.values = append(fields.values, inside.exifStars...)
	if fields.mark == 0 {
		fields.dropZeros() // cameras write one into every photo
	}
	v := fields.verdict()
	v.path = path
	v.modified = inside.modified
	return v, nil
}
