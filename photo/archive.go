package photo

import (
	"path"
	"path/filepath"
	"strings"

	"facefold/internal/filenames"
	"facefold/internal/seq"
	"facefold/internal/shard"
)

// ListArchive returns the names of the photos in a tar or zip file, in its order. It leaves out
// what [Search] does, but goes by extensions alone.
func ListArchive(file string) (names []string, skipped Skipped, err error) {
	listing, err := shard.List(file)
	if err != nil {
		return nil, nil, err
	}
	skipped = Skipped{}
	if listing.Links > 0 {
		skipped["linked or sparse"] = listing.Links
	}
	var photos, previews []File
	for _, name := range listing.Names {
		isHidden, isPreview := judgeFolders(name)
		switch {
		case isHidden:
			skipped["hidden"]++
		case HasPhotoExtension(name) && isPreview:
			previews = append(previews, File{ID: name, Path: name})
		case HasPhotoExtension(name):
			photos = append(photos, File{ID: name, Path: name})
		case !shard.IsLabelFile(name):
			skipped.Add(name)
		}
	}
	if photos == nil { // then they are what was meant
		photos = previews
	} else if previews != nil {
		skipped["preview"] = len(previews)
	}
	return seq.Map(WithoutTwins(photos), func(file File) string { return file.ID }), skipped, nil
}

// judgeFolders looks at each element of a name in an archive.
func judgeFolders(name string) (isHidden, isPreview bool) {
	elements := strings.Split(name, "/")
	parent := ""
	for i, element := range elements {
		isHidden = isHidden || isClutter(element)
		isPreview = isPreview || i < len(elements)-1 && holdsPreviews(parent, element)
		parent = element
	}
	return isHidden, isPreview
}

// FileName returns what a copy of a photo is called. For one in a shard that is safe on any system,
// and ends like a photo's name.
func FileName(photo string) (string, error) {
	_, inside := shard.Split(photo)
	if inside == "" {
		return filepath.Base(photo), nil
	}
	name := filenames.Safe(path.Base(inside))
	if HasPhotoExtension(name) {
		return name, nil
	}
	data, err := shard.ReadFile(photo)
	format := formatOf(data)
	if format == nil {
		return name, err
	}
	switch format.name {
	case "JPEG":
		return name + ".jpg", nil
	case "Netpbm":
		return name + ".pnm", nil
	}
	return name + "." + strings.ToLower(format.name), nil
}
