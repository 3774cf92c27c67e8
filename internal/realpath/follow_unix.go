//go:build !windows

package realpath

import "path/filepath"

const parentIsPhysical = true

func followLinks(folder string) (string, error) { return filepath.EvalSymlinks(folder) }
