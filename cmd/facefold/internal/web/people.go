package web

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"facefold"
	"facefold/internal/seq"
	"facefold/internal/words"
)

// WritePeopleReport writes one HTML page with some faces of each person, from the surest to the least sure.
func WritePeopleReport(ctx context.Context, w io.Writer, inputs []string, people *facefold.People) error {
	const mostTiles, fewestOnShelf = 2400, 3
	items, groups := people.Items, people.Groups()
	each := min(max(mostTiles/(len(groups)+1), fewestOnShelf), 2*tilesOnShelf)
	confidence := func(item int) float64 { return people.Members[item].Confidence }
	shelves := seq.Tabulate(len(groups), func(person int) shelf {
		faces, label := groups[person], people.Label(person)
		slices.SortStableFunc(faces, func(a, b int) int { return cmp.Compare(confidence(b), confidence(a)) })
		shown := seq.Spaced(faces, each)
		shown[len(shown)-1] = faces[len(faces)-1]
		tiles := seq.Map(shown, func(item int) tile {
			return tile{Item: item, ID: items.IDs[item], Score: fmt.Sprintf("%.0f%%", 100*confidence(item))}
		})
		return shelf{Name: fmt.Sprint("person-", person+1), Title: label, Caption: countFaces(faces), Tiles: tiles}
	})
	alone := seq.Filter(items.Usable(), func(item int) bool { return people.Members[item].Person < 0 })
	if len(alone) > 0 {
		shown := seq.Spaced(alone, 2*tilesOnShelf)
		tiles := seq.Map(shown, func(item int) tile { return tile{Item: item, ID: items.IDs[item]} })
		shelves = append(shelves, shelf{Name: "alone", Title: "Joined nobody", Caption: countFaces(alone), Tiles: tiles})
	}
	return writePage(ctx, w, "people.html", items, shelves, map[string]any{"Title": title(inputs...)})
}

func countFaces(faces []int) string { return words.Count(len(faces), "face") }
