// Package movable reads files in a way that lets others rename or delete them meanwhile.
// The app reads photos in the background, and on Windows [os.Open] would make a person's own move of one fail.
package movable

import "bytes"

// ReadFile is [os.ReadFile].
func ReadFile(path string) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	content := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = content.ReadFrom(file)
	return content.Bytes(), err
}
