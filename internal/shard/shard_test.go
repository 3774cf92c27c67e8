package shard

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"facefold/internal/seq"
	"facefold/internal/testkit"
)

// pack writes an archive of some names, each followed by its content.
func pack(t *testing.T, name string, namesAndContents ...string) string {
	var members []testkit.Member
	for i := 0; i < len(namesAndContents); i += 2 {
		members = append(members, testkit.Member{Name: namesAndContents[i], Content: namesAndContents[i+1]})
	}
	path := filepath.Join(t.TempDir(), name)
	testkit.WriteArchive(t, path, members...)
	return path
}

func contentsAsText(path string) (text string) {
	for _, name := range testkit.Must(List(path)).Names {
		text += fmt.Sprintf("%s=%s ", name, testkit.Must(ReadFile(filepath.Join(path, name))))
	}
	return text
}

func TestNamesStayInsideAndApart(t *testing.T) {
	for _, name := range []string{"a.tar", "a.zip"} {
		path := pack(t, name,
			"./a.jpg", "1", "../../b.jpg", "2", "/etc/c.jpg", "3", `d\..\..\e.jpg`, "4",
			"a.cls", "second", "a.jpg", "5", "b.cls", "old", "f.jpg", "6", "b.cls", "new")
		const want = "a.jpg=1 b.jpg=2 etc/c.jpg=3 e.jpg=4 a~2.cls=second a~2.jpg=5 b.cls=new f.jpg=6 "
		if got := contentsAsText(path); got != want {
			t.Errorf("%s holds %s", name, got)
		}
		if _, err := Stat(filepath.Join(path, "absent.jpg")); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: an absent name gives %v", name, err)
		}
	}
}

func TestAFolderMayBeNamedLikeAShard(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "photos.zip")
	testkit.WriteArchive(t, filepath.Join(folder, "a.tar"), testkit.Member{Name: "b.zip/c.jpg"})
	if file, name := Split(filepath.Join(folder, "a.tar", "b.zip", "c.jpg")); name != "b.zip/c.jpg" {
		t.Errorf("split into %s and %s", file, name)
	}
}

func TestOnlyHardLinksAreFollowed(t *testing.T) {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	testkit.Must(0, writer.WriteHeader(&tar.Header{Name: "a.jpg", Size: 1}))
	testkit.Must(writer.Write([]byte("1")))
	testkit.Must(0, writer.WriteHeader(&tar.Header{Name: "b.jpg", Typeflag: tar.TypeLink, Linkname: "a.jpg"}))
	testkit.Must(0, writer.WriteHeader(&tar.Header{Name: "c.jpg", Typeflag: tar.TypeSymlink, Linkname: "../c.jpg"}))
	testkit.Must(0, writer.Close())
	if got := contentsAsText(testkit.File(t, "a.tar", packed.String())); got != "a.jpg=1 b.jpg=1 " {
		t.Errorf("it holds %s", got)
	}
}

// zipClaiming returns a zip file whose one member states this size.
func zipClaiming(size uint64, flags uint16) string {
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	header := &zip.FileHeader{Name: "a.jpg", Flags: flags, CompressedSize64: 1, UncompressedSize64: size}
	testkit.Must(testkit.Must(writer.CreateRaw(header)).Write([]byte("1")))
	testkit.Must(0, writer.Close())
	return packed.String()
}

func TestRefusalsNameTheCause(t *testing.T) {
	whole := string(testkit.Must(os.ReadFile(pack(t, "a.tar", "a.jpg", strings.Repeat("1", 1000), "b.jpg", "2"))))
	for _, test := range []struct{ name, content, want string }{
		{"in a file.tar", whole[:1000], "not a whole tar file"},
		{"between files.tar", whole[:1536], "not a whole tar file"},
		{"empty.tar", "", "not a whole tar file"},
		{"misnamed.tar", "\x1f\x8b" + whole, "gunzip"},
		{"cut.zip", zipClaiming(1, 0)[:50], "not a whole zip file"},
		{"bomb.zip", zipClaiming(1<<40, 0), "more than 100 times"},
		{"locked.zip", zipClaiming(1, 1), "password"},
	} {
		if _, err := List(testkit.File(t, test.name, test.content)); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%s: got %v, want %s", test.name, err, test.want)
		}
	}
	wrongSum := filepath.Join(testkit.File(t, "a.zip", zipClaiming(1, 0)), "a.jpg")
	if _, err := ReadFile(wrongSum); !strings.Contains(fmt.Sprint(err), "damaged") {
		t.Errorf("a wrong checksum gives %v", err)
	}
}

func TestLabelsGoWithTheirPhotos(t *testing.T) {
	path := pack(t, "a.tar",
		"k.left.jpg", "", "k.right.jpg", "", "k.cls", "3\n", "k.caption.txt", "\uFEFFtwo cats",
		"6.1.jpg", "", "6.1.json", `{"size": {"w": 1.50}, "tags": [{"a": 1}], "ok": true, "x": NaN, "who": "Zoë"}`,
		"6.2.jpg", "", "6.2.json", `{"cut`)
	labels := testkit.Must(ArchiveLabels(t.Context(), path, []string{"k.left.jpg", "k.right.jpg", "6.1.jpg", "6.2.jpg"}))
	got := seq.Map(labels.Columns, func(l Label) string { return fmt.Sprint(l.Name, "=", strings.Join(l.Cells, "|")) })
	const want = "cls=3|3||, caption=two cats|two cats||, size.w=||1.50|, ok=||true|, who=||Zoë|"
	if strings.Join(got, ", ") != want || !labels.Columns[0].IsClass || len(labels.Damaged) != 1 {
		t.Errorf("got %q, and damaged %q", got, labels.Damaged)
	}
}

func TestAnyRowOfAParquetFileCanBeRead(t *testing.T) {
	type row struct {
		Plain      []byte `parquet:"plain,optional,zstd"`
		Dictionary []byte `parquet:"dictionary,dict,snappy"`
	}
	random := testkit.Random(1)
	rows := seq.Tabulate(500, func(i int) (r row) {
		r.Dictionary = fmt.Appendf(nil, "%0200d", i)
		if i%7 > 0 {
			r.Plain = r.Dictionary
		}
		return r
	})
	for version := 1; version <= 2; version++ {
		path := filepath.Join(t.TempDir(), "a.parquet")
		testkit.Must(0, parquet.WriteFile(path, rows,
			parquet.DataPageVersion(version), parquet.PageBufferSize(100), parquet.MaxRowsPerRowGroup(200)))
		for _, i := range random.Perm(len(rows)) {
			for column, want := range map[string][]byte{"plain": rows[i].Plain, "dictionary": rows[i].Dictionary} {
				if got, err := ReadFile(CellPath(path, column, i, "../a.jpg")); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("row %d of %s is %q (%v)", i, column, got, err)
				}
			}
		}
		if _, err := ReadFile(CellPath(path, "plain", len(rows), "a.jpg")); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a row past the end gives %v", err)
		}
	}
}

func TestPhotosInMemoryHavePathsUntilReleased(t *testing.T) {
	paths, release := Mount([][]byte{[]byte("1"), []byte("2")}, []string{"a.jpg", "a.jpg"})
	if got := testkit.Must(ReadFile(paths[1])); string(got) != "2" {
		t.Errorf("the second is %q", got)
	}
	release()
	if _, err := ReadFile(paths[1]); err == nil {
		t.Error("it is still there")
	}
}
