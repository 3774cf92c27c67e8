//go:build !unix

package catalogue

// StampOf returns no stamp: here a file can change and keep all of its times.
func StampOf(string) Stamp { return 0 }

// Folder gives the stamps of its files.
type Folder struct{}

// OpenFolder opens nothing here.
func OpenFolder(string) Folder { return Folder{} }

// Close ends the use of the folder.
func (Folder) Close() {}

// StampOf returns no stamp, as [StampOf] does.
func (Folder) StampOf(string, ...string) Stamp { return 0 }
