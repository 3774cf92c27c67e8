// Package stored is the envelope of saved models and galleries: the line
// "facefold KIND VERSION", a CBOR body, and a big-endian CRC-32C of both.
package stored

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"

	"github.com/fxamacker/cbor/v2"
)

// Format names a kind of file and the newest version that this build knows.
type Format struct {
	Kind    string
	Version int
}

const headerForm = "facefold %s %d\n"

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Write saves body, whose fields carry `cbor` or `json` tags.
func (f Format) Write(w io.Writer, body any) error {
	mode, err := cbor.EncOptions{Sort: cbor.SortCoreDeterministic}.EncMode()
	if err != nil {
		return err
	}
	sum := crc32.New(castagnoli)
	summed := io.MultiWriter(w, sum)
	if _, err := fmt.Fprintf(summed, headerForm, f.Kind, f.Version); err != nil {
		return err
	}
	if err := mode.NewEncoder(summed).Encode(body); err != nil {
		return err
	}
	_, err = w.Write(sum.Sum(nil))
	return err
}

// Read fills body, and refuses a file that is damaged, newer or of another kind.
func (f Format) Read(r io.Reader, body any) error {
	reader := bufio.NewReader(r)
	line, _ := reader.ReadSlice('\n') // whatever went wrong, the line will not parse
	var found Format
	if _, err := fmt.Sscanf(string(line), headerForm, &found.Kind, &found.Version); err != nil {
		return fmt.Errorf("not a facefold %s", f.Kind)
	}
	if found.Kind != f.Kind {
		return fmt.Errorf("a facefold %q file, not a %s", found.Kind, f.Kind)
	}
	if found.Version > f.Version {
		return fmt.Errorf("this %s has format version %d, and this facefold reads up to %d: install a newer facefold", f.Kind, found.Version, f.Version)
	}
	headerSum := crc32.Checksum(line, castagnoli)
	rest, err := readRest(reader, r)
	if err != nil {
		return err
	}
	end := len(rest) - crc32.Size
	if end < 0 || crc32.Update(headerSum, castagnoli, rest[:end]) != binary.BigEndian.Uint32(rest[end:]) {
		return f.Damaged("its checksum does not match")
	}
	// Ids come from file names, which need not be UTF-8.
	mode, err := cbor.DecOptions{MaxArrayElements: math.MaxInt32, UTF8: cbor.UTF8DecodeInvalid}.DecMode()
	if err != nil {
		return err
	}
	if err := mode.Unmarshal(rest[:end], body); err != nil {
		return f.Damaged(err.Error())
	}
	return nil
}

// readRest makes room for a file at once: growing by steps would copy a large one several times.
func readRest(reader, source io.Reader) ([]byte, error) {
	var rest bytes.Buffer
	if file, ok := source.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			rest.Grow(int(info.Size()) + bytes.MinRead)
		}
	}
	_, err := rest.ReadFrom(reader)
	return rest.Bytes(), err
}

// Damaged is the error for a file whose content cannot be right.
func (f Format) Damaged(cause string) error {
	return fmt.Errorf("this %s is damaged (%s): restore it from a copy, or make it again", f.Kind, cause)
}
