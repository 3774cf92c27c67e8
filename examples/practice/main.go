// Practice supplies what the guides in docs/guides are tried on: drawn photos, and simulated
// participants for a study of them. "make practice" builds it, and draws the photos.
//
//	practice draw FOLDER
//	practice participants LINK
package main

import (
	"log"
	"os"
)

func main() {
	log.SetFlags(0)
	jobs := map[string]func(string) error{"draw": draw, "participants": sendParticipants}
	if len(os.Args) != 3 || jobs[os.Args[1]] == nil {
		log.Fatal("usage: practice draw FOLDER, or practice participants LINK")
	}
	if err := jobs[os.Args[1]](os.Args[2]); err != nil {
		log.Fatal("practice: ", err)
	}
}
