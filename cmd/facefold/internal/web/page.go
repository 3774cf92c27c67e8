package web

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/parallel"
	"facefold/internal/seq"
	"facefold/library"
	"facefold/photo"
)

// shelf is a titled row of tiles.
type shelf struct {
	Name, Title, Caption string
	Tiles                []tile
}

// title names the inputs without their folders, since a page may be passed on.
func title(inputs ...string) string {
	const most = 4
	if len(inputs) > most {
		return fmt.Sprintf("%s and %d more", title(inputs[:most-1]...), len(inputs)-most+1)
	}
	return strings.Join(seq.Map(inputs, func(input string) string {
		whole, _ := filepath.Abs(input) // else the name as it is given
		return filepath.Base(cmp.Or(whole, input))
	}), ", ")
}

// writePage fills a template that needs no other file: it gets the theme, the shelves and their pictures.
func writePage(
	ctx context.Context, w io.Writer, name string, items *library.Collection, shelves []shelf, values map[string]any,
) error {
	shown, err := pictures(ctx, items, shelves)
	if err != nil {
		return err
	}
	for _, shelf := range shelves {
		for at, tile := range shelf.Tiles {
			shelf.Tiles[at].Picture = shown[tile.Item]
		}
	}
	values["Theme"], values["Shelves"], values["Pictures"] = template.CSS(Theme), shelves, len(shown) > 0
	return templates().ExecuteTemplate(w, name, values)
}

// pictures returns a small copy of each photo on the shelves, by item.
func pictures(ctx context.Context, all *library.Collection, shelves []shelf) (map[int]template.URL, error) {
	const side = 320
	pictures := map[int]template.URL{}
	if all.Paths == nil {
		return pictures, nil
	}
	for _, shelf := range shelves {
		for _, tile := range shelf.Tiles {
			pictures[tile.Item] = ""
		}
	}
	items := slices.Collect(maps.Keys(pictures))
	data := make([][]byte, len(items))
	err := parallel.Blocks(ctx, len(items), (len(items)+photosAtOnce-1)/photosAtOnce, func(from, to int) {
		for i := from; i < to; i++ {
			// A photo that has gone keeps its tile.
			data[i], _ = photo.PreviewFile(all.Paths[items[i]], all.Boxes[items[i]], side)
		}
	})
	for i, item := range items {
		if data[i] != nil {
			pictures[item] = template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(data[i]))
		}
	}
	return pictures, err
}
