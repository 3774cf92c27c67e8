package photo_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"facefold/photo"
)

func Example() {
	files, err := photo.Find(context.Background(), "testdata/resized")
	if err != nil {
		log.Fatal(err)
	}
	for _, file := range files {
		data, err := os.ReadFile(file.Path)
		if err != nil {
			log.Fatal(err)
		}
		img, err := photo.Decode(data, 224)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(file.ID, photo.Resize(img, 224, 224).Rect)
	}
	// Output:
	// 16x31.png (0,0)-(224,224)
	// 50x23.png (0,0)-(224,224)
	// 9x5.png (0,0)-(224,224)
}
