//go:build !linux

package bridge

import "errors"

// MapShared is for Linux. Elsewhere Python sends every array through the pipe.
func MapShared(int) ([]byte, error) { return nil, errors.ErrUnsupported }
