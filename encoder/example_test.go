package encoder_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"facefold/encoder"
	"facefold/internal/drawn"
	"facefold/photo"
)

func ExampleEmbedder_Embed() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "photos")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	if err := drawn.Save(folder, drawn.Faces(2, 1), 64); err != nil {
		log.Fatal(err)
	}

	files, err := photo.Find(ctx, folder)
	if err != nil {
		log.Fatal(err)
	}
	// The zero Settings would choose SigLIP 2, and download it.
	embedder, err := encoder.Open(ctx, encoder.Settings{Encoder: encoder.Pixels}, encoder.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for item, err := range embedder.Embed(ctx, files) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(item.File, embedder.ViewNames(), len(item.Views[0]))
	}
	// Output:
	// 0 [pixels] 4096
	// 1 [pixels] 4096
}
