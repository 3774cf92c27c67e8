package facefold_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"facefold"
	"facefold/encoder"
	"facefold/internal/drawn"
	"facefold/library"
)

// Two feature files are two views of the same items, whatever the order of their rows.
func ExampleLoad() {
	items, err := facefold.Load(context.Background(), []string{"testdata/shape.csv", "testdata/colour.csv"}, facefold.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(items.IDs)
	fmt.Println(items.Source)
	fmt.Println(items.Views[1].X.Row(0))
	// Output:
	// [apple lime]
	// shape (2 columns), colour (3 columns)
	// [0.9 0.1 0.1]
}

// Jobs take each other's results as values, so nothing is written between them.
func ExampleSelect() {
	ctx := context.Background()
	folder := drawnPhotos()
	defer os.RemoveAll(folder)

	// The zero Options would choose SigLIP 2, and download it.
	options := library.Options{Photos: encoder.Settings{Encoder: encoder.Pixels}}
	photos, err := library.Open(ctx, []string{folder + "/photos"}, options)
	check(err)
	defer photos.Close()
	data, err := facefold.Learn(ctx, photos, facefold.LearnRequest{Ratings: []string{folder + "/ratings.csv"}})
	check(err)
	scores, err := data.Score(ctx)
	check(err)
	best, err := facefold.Select(ctx, photos, facefold.SelectRequest{Scores: scores, Top: 10})
	check(err)
	copied, err := best.CopyTo(ctx, folder+"/best")
	check(err)
	fmt.Println(copied.New, "photos")
	// Output: 10 photos
}

// drawnPhotos returns a new folder with forty drawn faces in photos, and ratings of half.
func drawnPhotos() string {
	folder, err := os.MkdirTemp("", "example")
	check(err)
	faces := drawn.Faces(40, 1)
	check(drawn.Save(folder+"/photos", faces, 64))
	check(os.WriteFile(folder+"/ratings.csv", drawn.Ratings(faces[:20]), 0o666))
	check(os.Setenv("FACEFOLD_CACHE", folder+"/cache"))
	return folder
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
