package hub

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The variables here mean what they do to the hub's own client.

const officialEndpoint = "https://huggingface.co"

func endpoint() string {
	return strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), officialEndpoint), "/")
}

func hubHome() string {
	home, _ := os.UserHomeDir() // without one, nothing will be found there
	return cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "huggingface"))
}

func hubCache() string {
	return cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"), filepath.Join(hubHome(), "hub"))
}

func isSet(variable string) bool {
	return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv(variable)))
}

// token returns the one in HF_TOKEN, or else the saved login, which is the
// official hub's and so is kept from any mirror.
func token() string {
	if isSet("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		return ""
	}
	token := os.Getenv("HF_TOKEN")
	if token == "" && endpoint() == officialEndpoint {
		saved, _ := os.ReadFile(cmp.Or(os.Getenv("HF_TOKEN_PATH"), filepath.Join(hubHome(), "token"))) // the models are public
		token = string(saved)
	}
	return strings.TrimSpace(token)
}

// patience is how long the hub may stay silent.
func patience() time.Duration {
	if seconds, err := strconv.ParseFloat(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"), 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, 1e6) * float64(time.Second))
	}
	return 15 * time.Second
}
