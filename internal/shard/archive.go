package shard

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"facefold/internal/movable"
	"facefold/internal/seq"
)

// archive is the contents of a tar or a zip file.
type archive struct {
	info fs.FileInfo
	// names are in the archive's order.
	names   []string
	members map[string]member
	// sample has the latest entries, which share a key and have no names in members yet.
	sample map[string]member
	order  []string
	// repeats counts, for a key, the later samples that had it too.
	repeats map[string]int
	// links counts the entries that lead to no content in the archive.
	links    int
	unpacked float64
}

const mostMembers = 20_000_000

// Listing is the files in an archive.
type Listing struct {
	// Names are in the archive's order. All differ, and none leads upwards.
	Names []string
	// Links counts the symbolic links, devices and sparse files, which are left out.
	Links int
}

// List reads the headers of an archive anew. It refuses one that is cut short, or unpacks past the limits.
func List(file string) (Listing, error) {
	Refresh(file)
	inside, err := contentsOf(file)
	if err != nil {
		return Listing{}, err
	}
	a, isArchive := inside.(*archive)
	if !isArchive {
		return Listing{}, errors.New("it is no tar or zip file")
	}
	return Listing{Names: a.names, Links: a.links}, nil
}

// IsPackedTar tells whether a name is that of a tar file which was compressed as a whole.
func IsPackedTar(name string) bool {
	endings := []string{".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".tar.zst"}
	name = strings.ToLower(name)
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

// ErrPackedTar refuses such a file. Each photo in it can be reached only by unpacking all those before it.
var ErrPackedTar = errors.New("a compressed tar file cannot be read in place: " +
	"decompress it to a plain .tar, as gunzip does, which makes photos hardly larger")

func readArchive(file string, info fs.FileInfo) (*archive, error) {
	a := &archive{info: info, members: map[string]member{}, sample: map[string]member{}, repeats: map[string]int{}}
	read := a.readTar
	if strings.EqualFold(filepath.Ext(file), ".zip") {
		read = a.readZip
	}
	if err := read(file); err != nil {
		return nil, err
	}
	a.closeSample()
	return a, nil
}

func (a *archive) find(name string) (member, error) {
	found, isThere := a.members[name]
	if !isThere {
		return member{}, fs.ErrNotExist
	}
	return found, nil
}

func (a *archive) add(name string, m member) error {
	name = localName(name)
	if name == "" {
		return nil
	}
	if m.modified.Unix() <= 0 {
		m.modified = a.info.ModTime()
	}
	if _, isRepeated := a.sample[name]; isRepeated || len(a.order) > 0 && keyOf(name) != keyOf(a.order[0]) {
		a.closeSample()
	}
	a.sample[name] = m
	a.order = append(a.order, name)
	a.unpacked += float64(m.size)
	if len(a.names)+len(a.order) > mostMembers {
		return errors.New("it holds more than 20 million files, which is the limit: split it")
	}
	return checkGrowth(a.info.Size(), a.unpacked)
}

// closeSample enters the latest entries. If their names are taken they get the key KEY~2, so that no photo is lost
// or gets another's label. Labels that come without a photo are corrections, as tar --append makes them.
func (a *archive) closeSample() {
	isTaken := func(name string) bool { return a.members[name].read != nil }
	hasPhoto := slices.ContainsFunc(a.order, func(name string) bool { return !IsLabelFile(name) })
	names := a.order
	for hasPhoto && slices.ContainsFunc(names, isTaken) {
		key := keyOf(a.order[0])
		a.repeats[key]++
		number := a.repeats[key] + 1
		names = seq.Map(a.order, func(name string) string { return fmt.Sprintf("%s~%d%s", key, number, name[len(key):]) })
	}
	for i, name := range names {
		if !isTaken(name) {
			a.names = append(a.names, name)
		}
		a.members[name] = a.sample[a.order[i]]
		delete(a.sample, a.order[i])
	}
	a.order = a.order[:0]
}

// localName drops whatever would lead above the archive: a leading slash, and each .. too many.
func localName(name string) string {
	return path.Clean("/" + strings.ReplaceAll(name, `\`, "/"))[1:]
}

func (a *archive) readTar(name string) error {
	file, err := movable.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := tar.NewReader(file) // it seeks past the contents
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return a.checkTarEnd(name)
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return damagedTar(name, err)
		}
		offset, err := file.Seek(0, io.SeekCurrent)
		if err != nil {
			return err
		}
		if err := a.addTarEntry(header, io.NewSectionReader(fileAt(name), offset, header.Size)); err != nil {
			return err
		}
	}
}

// checkTarEnd finds a download that stopped between two files. A whole archive ends with blocks of zeros.
func (a *archive) checkTarEnd(name string) error {
	const blockSize = 512
	last := make([]byte, blockSize)
	_, err := fileAt(name).ReadAt(last, max(a.info.Size()-blockSize, 0))
	if err != nil || bytes.Count(last, []byte{0}) < blockSize {
		return damagedTar(name, errors.New("it has no end mark"))
	}
	return nil
}

func damagedTar(name string, cause error) error {
	head := make([]byte, 2)
	if _, err := fileAt(name).ReadAt(head, 0); err == nil && string(head) == "\x1f\x8b" {
		return ErrPackedTar
	}
	return fmt.Errorf("this is not a whole tar file (%w): copy or write it again", cause)
}

func (a *archive) addTarEntry(header *tar.Header, content *io.SectionReader) error {
	isSparse := header.PAXRecords["GNU.sparse.size"]+header.PAXRecords["GNU.sparse.realsize"] != ""
	target, isInSample := a.sample[localName(header.Linkname)]
	if !isInSample {
		target = a.members[localName(header.Linkname)]
	}
	switch kind := header.Typeflag; {
	case kind == tar.TypeDir || kind == tar.TypeXGlobalHeader:
	case kind == tar.TypeReg && !isSparse:
		read := func() ([]byte, error) { return readAll(content, content.Size()) }
		return a.add(header.Name, member{size: header.Size, modified: header.ModTime, read: read})
	case kind == tar.TypeLink && target.read != nil:
		return a.add(header.Name, target)
	default:
		a.links++
	}
	return nil
}

func readAll(content io.ReaderAt, size int64) ([]byte, error) {
	data := make([]byte, size)
	if count, err := content.ReadAt(data, 0); count < len(data) {
		return nil, err
	}
	return data, nil
}

func (a *archive) readZip(name string) error {
	reader, err := zip.NewReader(fileAt(name), a.info.Size())
	if _, isOfDisk := errors.AsType[*fs.PathError](err); isOfDisk {
		return err
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return fmt.Errorf("this is not a whole zip file (%w): copy or write it again", err)
	}
	for _, entry := range reader.File {
		if entry.Mode().IsDir() {
			continue
		}
		if !entry.Mode().IsRegular() {
			a.links++
			continue
		}
		const encrypted = 1
		if entry.Flags&encrypted != 0 {
			return errors.New("it needs a password: unpack it, and give the folder")
		}
		if entry.Method != zip.Store && entry.Method != zip.Deflate {
			return fmt.Errorf("it is compressed by method %d, not by deflate: unpack it, and give the folder", entry.Method)
		}
		size := int64(min(entry.UncompressedSize64, 1<<62))
		read := func() ([]byte, error) { return a.unzip(entry, size) }
		if err := a.add(entry.Name, member{size: size, modified: entry.Modified, read: read}); err != nil {
			return err
		}
	}
	return nil
}

// unzip takes no more than the size that the archive has stated, and checks the sum.
func (a *archive) unzip(entry *zip.File, size int64) ([]byte, error) {
	damaged := errors.New("it is damaged in the zip file")
	if entry.CompressedSize64 > uint64(min(a.info.Size(), 2*size+1024)) {
		return nil, damaged
	}
	raw, err := entry.OpenRaw()
	if err != nil {
		return nil, err
	}
	data := make([]byte, entry.CompressedSize64)
	if _, err = io.ReadFull(raw, data); err == nil && entry.Method == zip.Deflate {
		inflating := flate.NewReader(bytes.NewReader(data))
		data = make([]byte, size)
		_, err = io.ReadFull(inflating, data)
	}
	if err != nil || crc32.ChecksumIEEE(data) != entry.CRC32 {
		return nil, damaged
	}
	return data, nil
}
