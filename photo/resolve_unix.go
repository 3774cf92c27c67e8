//go:build !windows

package photo

import "path/filepath"

func followLinks(folder string) (string, error) { return filepath.EvalSymlinks(folder) }
