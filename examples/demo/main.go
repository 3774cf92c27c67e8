// Demo draws faces whose smile is known, rates a few, has facefold score the
// rest, and shows how close it came. Run it with "make demo".
package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"facefold/internal/drawn"
	"facefold/ratings"
)

const (
	faceCount  = 150
	ratedCount = 30
	side       = 448
)

func main() {
	program := flag.String("program", "bin/facefold", "the facefold to run")
	folder := flag.String("folder", "demo", "where the faces and the results go")
	flag.Parse()
	log.SetFlags(0)
	if err := demo(*program, *folder); err != nil {
		log.Fatal("demo: ", err)
	}
}

func demo(program, folder string) error {
	photos, rated := filepath.Join(folder, "photos"), filepath.Join(folder, "ratings.csv")
	scores, report := filepath.Join(folder, "scores.csv"), filepath.Join(folder, "report.html")

	fmt.Printf("Drawing %d faces in %s, each with a hidden smile from 1 (a frown) to 5 (a grin).\n", faceCount, photos)
	faces := drawn.Faces(faceCount, 1)
	if err := drawn.Save(photos, faces, side); err != nil {
		return err
	}
	fmt.Printf("Rating the first %d in %s.\n\n", ratedCount, rated)
	if err := os.WriteFile(rated, drawn.Ratings(faces[:ratedCount]), 0o666); err != nil {
		return err
	}

	score := exec.Command(program, "score", photos, "--ratings", rated, "--scale", "1,5", "-o", scores,
		"--save", filepath.Join(folder, "smile.facefold"), "--report", report)
	score.Stderr = os.Stderr
	fmt.Println("$", strings.Join(score.Args, " "))
	if err := score.Run(); err != nil {
		return err
	}
	estimates, err := ratings.Read(scores, ratings.Layout{Values: []string{"score", "low", "high"}})
	if err != nil {
		return err
	}
	compare(faces[ratedCount:], estimates)
	fmt.Printf("\nOpen %s to see the result. ", report)
	fmt.Printf("To browse and rate the faces yourself, in the app:\n\n  %s open %s\n", program, photos)
	return nil
}

// compare sets the scores of the unrated faces beside the smiles that they were drawn with.
func compare(faces []drawn.Face, estimates *ratings.Records) {
	const listed = 6
	var smiles, scores, errors []float64
	inside := 0
	fmt.Printf("\n  %-12s  %5s  %5s  %s\n", "unrated face", "smile", "score", "90% interval")
	for i, face := range faces {
		row, columns := slices.Index(estimates.Names, face.Name), estimates.Columns
		score, low, high := columns[0].Values[row], columns[1].Values[row], columns[2].Values[row]
		if i < listed {
			fmt.Printf("  %-12s  %5.2f  %5.2f  %.2f to %.2f\n", face.Name, face.Smile, score, low, high)
		}
		smiles, scores, errors = append(smiles, face.Smile), append(scores, score), append(errors, math.Abs(score-face.Smile))
		if low <= face.Smile && face.Smile <= high {
			inside++
		}
	}
	fmt.Printf("\nOn all %d unrated faces the scores have a correlation of %.3f with the hidden smile,\n", len(faces), stat.Correlation(smiles, scores, nil))
	fmt.Printf("they miss it by %.2f on average, and %d of the intervals hold it.\n", stat.Mean(errors, nil), inside)
	fmt.Println("(They aim at 90%. From so few ratings, that share swings with which faces were rated.)")
}
