package testkit

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"facefold/internal/must"
)

// Member is a file in an archive.
type Member struct{ Name, Content string }

// WriteArchive writes a zip file, or for any other extension a tar file, and the folder that it lies in.
func WriteArchive(t testing.TB, path string, members ...Member) {
	t.Helper()
	var packed bytes.Buffer
	if filepath.Ext(path) == ".zip" {
		writer := zip.NewWriter(&packed)
		for _, member := range members {
			Must(Must(writer.Create(member.Name)).Write([]byte(member.Content)))
		}
		must.Succeed(writer.Close())
	} else {
		writer := tar.NewWriter(&packed)
		for _, member := range members {
			must.Succeed(writer.WriteHeader(&tar.Header{Name: member.Name, Size: int64(len(member.Content))}))
			Must(writer.Write([]byte(member.Content)))
		}
		must.Succeed(writer.Close())
	}
	must.Succeed(os.MkdirAll(filepath.Dir(path), 0o777))
	must.Succeed(os.WriteFile(path, packed.Bytes(), 0o666))
}
