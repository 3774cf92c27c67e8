package cache

import (
	"encoding/binary"
	"hash/crc32"
)

// checksum returns the bytes that follow content in a file.
func checksum(content []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Checksum(content, crc32.MakeTable(crc32.Castagnoli)))
}

// checked returns a file's content, and whether its checksum holds.
func checked(file []byte) ([]byte, bool) {
	end := len(file) - crc32.Size
	if end <= 0 {
		return nil, false
	}
	return file[:end], string(checksum(file[:end])) == string(file[end:])
}
