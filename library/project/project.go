// Package project keeps what people decided about a collection of photos.
//
// A project is a folder of plain text: project.json, and a CSV file for each [Kind] of
// decision. Unlike the cache it cannot be made again, so nothing in it is ever dropped:
// a line that cannot be read is reported, and written back as it was.
package project

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/atomicfile"
)

// FolderName is the name of a project that lies among its photos.
const FolderName = "facefold"

const settingsName = "project.json"

// format is the version of the files that this build writes, and the newest that it reads.
const format = 1

// Project is an open project.
type Project struct {
	Folder string
	Settings
}

// Settings say what the ratings answer, and what they are learned from. Each may be left out.
type Settings struct {
	Question string `json:"question,omitempty"`
	// The answers are on a Scale, with words for its Ends, or among Choices, or about Pairs.
	Scale   *Scale    `json:"scale,omitempty"`
	Ends    [2]string `json:"ends,omitzero"`
	Choices []string  `json:"choices,omitempty"`
	Pairs   bool      `json:"pairs,omitempty"`
	// Encoder serves where no other is asked for.
	Encoder string `json:"encoder,omitempty"`
}

// Scale is the lowest and the highest rating.
type Scale struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
}

func (s Settings) check() error {
	if s.Scale != nil && !(s.Scale.Min < s.Scale.Max) {
		return fmt.Errorf("the scale's min, %v, must be below its max, %v", s.Scale.Min, s.Scale.Max)
	}
	if s.Scale != nil && (s.Choices != nil || s.Pairs) || s.Choices != nil && s.Pairs {
		return errors.New("give only one of scale, choices and pairs")
	}
	return nil
}

// settingsFile is the content of project.json.
type settingsFile struct {
	Format int `json:"format"`
	Settings
}

// Exists tells whether a folder holds a project, damaged or not.
func Exists(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, settingsName))
	return err == nil
}

// Open reads a project that any release made.
func Open(folder string) (*Project, error) {
	path := filepath.Join(folder, settingsName)
	file, err := atomicfile.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is no project: it has no %s", folder, settingsName)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	const mostBytes = 1 << 20
	content, err := io.ReadAll(io.LimitReader(file, mostBytes))
	if err != nil {
		return nil, err
	}
	settings, err := parseSettings(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Project{Folder: folder, Settings: settings}, nil
}

func parseSettings(content []byte) (Settings, error) {
	const example = `{"format": 1, "question": "How good is it?", "scale": {"min": 1, "max": 5}}`
	var stored settingsFile
	err := json.Unmarshal(bytes.TrimPrefix(content, []byte("\uFEFF")), &stored)
	switch {
	case stored.Format > format:
		return Settings{}, fmt.Errorf("it has format %d, from a newer release: update facefold", stored.Format)
	case err != nil || stored.Format < 1:
		return Settings{}, fmt.Errorf("it is damaged: write it like %s", example)
	}
	return stored.Settings, stored.check()
}

// Create makes a project in a folder that is empty or missing. If the folder holds a project, it opens that.
func Create(ctx context.Context, folder string, settings Settings) (*Project, error) {
	if Exists(folder) {
		return Open(folder)
	}
	if err := settings.check(); err != nil {
		return nil, err
	}
	if err := checkEmpty(folder); err != nil && !Exists(folder) { // another program may have made it just now
		return nil, err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	path := filepath.Join(folder, settingsName)
	unlock, err := atomicfile.Lock(ctx, path)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if Exists(folder) {
		return Open(folder)
	}
	// The settings come first, so that whatever a kill leaves is a project.
	err = SaveSettings(folder, settings)
	p := &Project{Folder: folder, Settings: settings}
	for _, kind := range Kinds() {
		if err == nil {
			err = p.Update(ctx, kind, func(*File) error { return nil })
		}
	}
	return p, err
}

// SaveSettings replaces those of the project in a folder.
func SaveSettings(folder string, settings Settings) error {
	if err := settings.check(); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(folder, settingsName), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(settingsFile{format, settings})
	})
}

// checkEmpty overlooks hidden files, which file managers and locks leave.
func checkEmpty(folder string) error {
	entries, err := os.ReadDir(folder)
	isVisible := func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") }
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil || slices.ContainsFunc(entries, isVisible):
		return fmt.Errorf("%s is there already, and is no project: move it, or keep the project in another folder", folder)
	}
	return nil
}
