package encoder_test

import (
	"context"
	"fmt"
	"log"

	"facefold/encoder"
)

func ExampleEncoder_Embed() {
	// The zero Settings would choose SigLIP 2, and download it.
	embedder, err := encoder.Open(encoder.Settings{Encoder: encoder.Pixels}, encoder.Options{})
	if err != nil {
		log.Fatal(err)
	}
	white := []byte("P5 1 1 255\n\xff")
	results, err := embedder.Encoders[0].Embed(context.Background(), [][]byte{white})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(embedder.ViewNames(), results[0].Views[0].Cols, results[0].Views[0].At(0, 0))
	// Output: [pixels] 4096 1
}
