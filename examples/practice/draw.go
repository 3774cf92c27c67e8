package main

import (
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"

	"github.com/fogleman/gg"
)

// draw makes a folder for each guide. It replaces only its own files, so a reader's work stays.
func draw(folder string) error {
	faces := allPortraits()
	err := errors.Join(
		drawTrip(filepath.Join(folder, "trip"), faces),
		drawStimuli(filepath.Join(folder, "study"), faces),
		drawDataSet(filepath.Join(folder, "dataset"), faces),
	)
	if err == nil {
		fmt.Printf("Drew the guides' photos in %s.\n", folder)
	}
	return err
}

// drawTrip makes a private collection: two days, a burst, and smaller copies that came back from a chat.
func drawTrip(folder string, faces []portrait) error {
	half := len(faces) / 2
	nextFrame := faces[0]
	nextFrame.Name, nextFrame.Smile = "face000-2.jpg", nextFrame.Smile+1
	return errors.Join(
		save(filepath.Join(folder, "saturday"), append(faces[:half:half], nextFrame)),
		save(filepath.Join(folder, "sunday"), faces[half:]),
		drawCopies(filepath.Join(folder, "chat"), "shared", faces[half-2:half+2]),
	)
}

// drawStimuli makes a study's photos, and a table of what is known of them.
func drawStimuli(folder string, faces []portrait) error {
	if err := save(filepath.Join(folder, "faces"), faces); err != nil {
		return err
	}
	table := []byte("id,glasses\n")
	for _, face := range faces {
		table = fmt.Appendf(table, "%s,%t\n", face.Name, face.Glasses)
	}
	return os.WriteFile(filepath.Join(folder, "faces.csv"), table, 0o666)
}

// drawDataSet makes a data set with the usual faults: copies, test photos among the
// training photos, a picture of something else, wrong labels and missing ones.
func drawDataSet(folder string, faces []portrait) error {
	const trainCount, labelledCount = 70, 45
	train, test := faces[:trainCount], faces[trainCount:]
	trainFolder := filepath.Join(folder, "train")
	err := errors.Join(
		save(trainFolder, train),
		save(filepath.Join(folder, "test"), test),
		drawCopies(trainFolder, "small", train[trainCount-3:]),
		drawCopies(trainFolder, "web", test[:2]),
		gg.SaveJPG(filepath.Join(trainFolder, "download.jpg"), brokenLink(), 90),
	)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "labels.csv"), labels(train[:labelledCount]), 0o666)
}

// labels returns a table that says who wears glasses, and is wrong about three faces.
func labels(faces []portrait) []byte {
	wrong := []int{7, 23, 41}
	table := []byte("id,label\n")
	for i, face := range faces {
		label := "none"
		if face.Glasses != slices.Contains(wrong, i) {
			label = "glasses"
		}
		table = fmt.Appendf(table, "%s,%s\n", face.Name, label)
	}
	return table
}

// drawCopies saves the faces smaller, and under other names.
func drawCopies(folder, prefix string, faces []portrait) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for i, face := range faces {
		path := filepath.Join(folder, fmt.Sprintf("%s%d.jpg", prefix, i+1))
		if err := gg.SaveJPG(path, shrink(face.image(side), side*2/3), 70); err != nil {
			return err
		}
	}
	return nil
}

// brokenLink is the placeholder that a site sends when a picture is gone.
func brokenLink() image.Image {
	const margin = side / 4
	page := gg.NewContext(side, side)
	page.SetHexColor("#dddddd")
	page.Clear()
	page.SetHexColor("#888888")
	page.SetLineWidth(8)
	page.DrawRectangle(margin, margin, side-2*margin, side-2*margin)
	page.DrawLine(margin, margin, side-margin, side-margin)
	page.DrawLine(margin, side-margin, side-margin, margin)
	page.Stroke()
	return page.Image()
}
