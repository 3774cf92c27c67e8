package web

import (
	"cmp"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"facefold/cmd/facefold/internal/workspace"
	"facefold/internal/seq"
	"facefold/photo"
)

func (a *App) serveChooser(w http.ResponseWriter, r *http.Request) {
	if a.open == nil {
		http.NotFound(w, r)
		return
	}
	recent := seq.Map(seq.Filter(workspace.Recent(), isFolder), placeAt)
	_ = templates().ExecuteTemplate(w, "choose.html", recent) // fails only if the tab has gone
}

// place is a folder of this machine.
type place struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

func placeAt(path string) place { return place{Name: filepath.Base(path), Path: path} }

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// choose opens a folder in the place of the present one.
func (a *App) choose(_ *http.Request, chosen place) (struct{}, error) {
	if a.open == nil {
		return struct{}{}, errors.New("this run keeps to its folder: facefold open lets you choose one")
	}
	path := withHome(chosen.Path)
	if !isFolder(path) || !filepath.IsAbs(path) {
		return struct{}{}, errors.New("there is no such folder: choose one, or type its whole path")
	}
	a.choosing.Lock()
	defer a.choosing.Unlock()
	next, err := a.open(path)
	if err != nil {
		return struct{}{}, err
	}
	a.mutex.Lock()
	earlier := a.current
	a.current, a.number = next, a.number+1
	a.mutex.Unlock()
	if earlier != nil {
		_ = earlier.Close() // it will offer any answer that its file lacks when it is next opened
	}
	return struct{}{}, nil
}

// withHome reads a path as people paste or type it: in quotes, or from ~.
func withHome(typed string) string {
	path := strings.Trim(strings.TrimSpace(typed), `"`)
	home, err := os.UserHomeDir()
	rest, isFromHome := strings.CutPrefix(path, "~")
	if isFromHome && err == nil && (rest == "" || os.IsPathSeparator(rest[0])) {
		return home + rest
	}
	return path
}

// folderListing names the folders in a folder, and no file.
type folderListing struct {
	Path string `json:"path"`
	// Parent is empty at the top.
	Parent  string  `json:"parent"`
	Folders []place `json:"folders"`
	// Photos counts those that lie in the folder itself.
	Photos int `json:"photos"`
}

// listFolders starts at the user's home. For a path that is not there, it lists the nearest folder above.
func listFolders(_ *http.Request, asked place) (folderListing, error) {
	path, err := filepath.Abs(withHome(cmp.Or(strings.TrimSpace(asked.Path), "~")))
	if err != nil {
		return folderListing{}, err
	}
	for !isFolder(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return folderListing{}, err
	}
	l := folderListing{Path: path, Parent: filepath.Dir(path), Folders: []place{}}
	for _, entry := range entries {
		inner := filepath.Join(path, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case !entry.Type().IsRegular() && isFolder(inner):
			l.Folders = append(l.Folders, placeAt(inner))
		case photo.HasPhotoExtension(entry.Name()):
			l.Photos++
		}
	}
	slices.SortFunc(l.Folders, func(a, b place) int {
		return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	})
	if l.Parent == path {
		l.Parent, l.Folders = "", append(otherDrives(path), l.Folders...)
	}
	return l, nil
}

// otherDrives lists them on Windows, which has no folder above its drives.
func otherDrives(top string) []place {
	drives := []place{}
	for letter := 'A'; letter <= 'Z' && runtime.GOOS == "windows"; letter++ {
		if drive := string(letter) + `:\`; drive != top && isFolder(drive) {
			drives = append(drives, place{Name: drive, Path: drive})
		}
	}
	return drives
}
