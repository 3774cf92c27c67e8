package delivery

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"facefold/internal/atomicfile"
	"facefold/internal/realpath"
	"facefold/photo"
)

// survey makes entries for a folder that has no record. Where the picks will go, each copy of
// a photo of the inputs, or link to one, may be an earlier pick.
func (d *run) survey(ctx context.Context) error {
	for _, subfolder := range d.subfolders() {
		listed, err := os.ReadDir(d.path(subfolder))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, found := range listed {
			name := path.Join(subfolder, found.Name())
			if !photo.HasPhotoExtension(name) {
				continue
			}
			original, isLink := d.originalOf(ctx, d.path(name))
			if original == "" {
				continue
			}
			f, err := d.describe(original, isLink)
			if err != nil {
				return err
			}
			f.Name = name
			d.entries = append(d.entries, &entry{Files: []file{f}, Link: isLink, Found: true})
		}
	}
	return ctx.Err()
}

// originalOf returns the photo of the inputs that a file is a copy of or a link to, or "".
func (d *run) originalOf(ctx context.Context, found string) (original string, isLink bool) {
	info, err := os.Stat(found)
	if err != nil || !atomicfile.IsFile(info) {
		return "", false
	}
	if target, err := os.Readlink(found); err == nil {
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(found), target)
		}
		if folder, err := realpath.Of(filepath.Dir(target)); err == nil && d.guard.holder(folder) != nil {
			return target, true
		}
		return "", false
	}
	if !d.originals.hasSize(info.Size()) {
		return "", false
	}
	content, err := d.digests.of(found)
	if err != nil {
		return "", false
	}
	originals := d.originals.of(ctx, file{Source: filepath.ToSlash(found), Size: info.Size(), Digest: content.sum})
	if len(originals) == 0 {
		return "", false
	}
	return originals[0], d.Link && atomicfile.SameFile(found, originals[0])
}
