// Library does facefold's main job from Go, and writes the scores to standard output:
//
//	library PHOTOS RATINGS
package main

import (
	"context"
	"log"
	"os"

	"facefold"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: library PHOTOS RATINGS")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, photos, ratings string) error {
	data, err := facefold.Open(ctx, facefold.Request{Inputs: []string{photos}, Ratings: []string{ratings}})
	if err != nil {
		return err
	}
	scores, err := data.Score(ctx)
	if err != nil {
		return err
	}
	return scores.Table().WriteCSV(os.Stdout)
}
