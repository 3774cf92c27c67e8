package bridge

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"

	"facefold/encoder"
	"facefold/internal/seq"
	"facefold/matrix"
	"facefold/table"
)

// withBody decodes the body of a request for its operation.
func withBody[Body any](answer func(context.Context, Body, *message) (*message, error)) operation {
	return func(ctx context.Context, request *message) (*message, error) {
		var body Body
		err := json.Unmarshal(request.Body, &body,
			json.MatchCaseInsensitiveNames(true),
			json.RejectUnknownMembers(true), // a misspelt parameter
			jsontext.AllowInvalidUTF8(true),
			json.WithUnmarshalers(request.unmarshalers()))
		if err != nil {
			return nil, aboutKeyword(err)
		}
		return answer(ctx, body, request)
	}
}

// unmarshalers decode what JSON alone cannot. Numbers and bytes stay where the message has them.
func (m *message) unmarshalers() *json.Unmarshalers {
	return json.JoinUnmarshalers(
		fromArray(m, func(a array) string { return string(a.data) }),
		fromArray(m, func(a array) []byte { return a.data }),
		fromArray(m, array.texts),
		fromArray(m, func(a array) []float64 { return a.wide().Data }),
		fromArray[matrix.F32](m, array.narrow),
		fromArray[matrix.F64](m, array.wide),
		json.UnmarshalFromFunc(decodeSource),
		json.UnmarshalFromFunc(decodeImages),
		json.UnmarshalFromFunc(decodeEncoder),
	)
}

// fromArray lets {"array": NAME} stand for a value, which is then that array of the message.
func fromArray[T any](m *message, convert func(array) T) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, value *T) error {
		if decoder.PeekKind() != '{' {
			return errors.ErrUnsupported // so it is decoded as usual
		}
		var reference struct{ Array string }
		if err := json.UnmarshalDecode(decoder, &reference); err != nil {
			return err
		}
		*value = convert(m.array(reference.Array))
		return nil
	})
}

// decodeSource takes a [table.Memory], which is a file if it has only a name.
func decodeSource(decoder *jsontext.Decoder, source *table.Source) error {
	var content *table.Memory
	if err := json.UnmarshalDecode(decoder, &content); err != nil || content == nil {
		return err
	}
	content.Lines = seq.Tabulate(content.Len(), func(row int) int { return row + 1 }) // a frame's header is no row
	*source = *content
	if content.IsFile() {
		*source = table.File(content.Name)
	}
	return nil
}

// decodeImages takes a path and a size for each image, and the bytes of all those that have no path.
func decodeImages(decoder *jsontext.Decoder, images *[]table.Image) error {
	var packed struct {
		Paths []string
		Sizes []int
		Bytes []byte
	}
	if err := json.UnmarshalDecode(decoder, &packed); err != nil {
		return err
	}
	rest := packed.Bytes
	for i, size := range packed.Sizes {
		if i >= len(packed.Paths) || size < 0 || size > len(rest) {
			return fmt.Errorf("image %d lies outside the message", i)
		}
		*images = append(*images, table.Image{Path: packed.Paths[i], Bytes: rest[:size:size]})
		rest = rest[size:]
	}
	return nil
}

// decodeEncoder also takes the device, which a record of the settings leaves out.
func decodeEncoder(decoder *jsontext.Decoder, settings *encoder.Settings) error {
	type record encoder.Settings
	var given struct {
		record
		Device string
	}
	err := json.UnmarshalDecode(decoder, &given)
	*settings = encoder.Settings(given.record)
	settings.Device = given.Device
	return err
}
