package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"facefold/internal/cache"
)

const (
	maxFruitlessTries = 4
	maxRetryAfter     = 6 * time.Minute // the hub counts requests over five
)

// firstPause doubles with each try that brings no byte. Tests shorten it.
var firstPause = 500 * time.Millisecond

// passing is a failure that another try may get past, no sooner than after wait.
type passing struct {
	error
	wait time.Duration
}

// download writes the part to dst from byte done on, and goes on for as long as bytes keep coming.
func (p Part) download(ctx context.Context, dst io.Writer, done int64, options Options) error {
	for fruitless := 0; done < p.Size; {
		before := done
		err := p.fetch(ctx, done, func(data []byte) error {
			n, err := dst.Write(data)
			done += int64(n)
			options.Progress(done, p.Size)
			return err
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if fruitless++; done > before {
			fruitless = 0
		}
		failure, ok := errors.AsType[passing](err)
		if !ok || fruitless == maxFruitlessTries || failure.wait > maxRetryAfter {
			return err
		}
		if failure.wait > 0 {
			options.Warn(fmt.Sprintf("The hub limits requests, so the download of %s waits %v. Setting HF_TOKEN raises the limit.", p.File, failure.wait))
		}
		select {
		case <-time.After(max(failure.wait, firstPause<<fruitless/2)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// fetch makes one request, and hands what it brings of the part, from byte done on, to keep.
func (p Part) fetch(ctx context.Context, done int64, keep func([]byte) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	limit := patience()
	watchdog := time.AfterFunc(limit, func() { stop(fmt.Errorf("the hub sent nothing for %v", limit)) })
	defer watchdog.Stop()

	from, end := p.Offset+done, p.Offset+p.Size
	response, err := p.request(ctx, from, end)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	at, err := firstByte(response, from)
	if err != nil {
		return err
	}
	for buffer := make([]byte, 1<<18); at < end; {
		watchdog.Reset(limit)
		n, err := response.Body.Read(buffer[:min(int64(len(buffer)), end-at)])
		if unwanted := max(0, from-at); unwanted < int64(n) {
			if err := keep(buffer[unwanted:n]); err != nil {
				return err
			}
		}
		if at += int64(n); err != nil && at < end {
			return passing{error: fmt.Errorf("the download was cut off (%w)", err)}
		}
	}
	return nil
}

func (p Part) request(ctx context.Context, from, end int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint()+p.urlPath(), nil)
	if err != nil {
		return nil, errors.New("HF_ENDPOINT is not a web address")
	}
	request.Header.Set("User-Agent", "facefold")
	request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", from, end-1))
	if token := token(); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := (&http.Client{CheckRedirect: keepTokenAtHome}).Do(request)
	if err == nil {
		return response, nil
	}
	if cause, ok := errors.AsType[*url.Error](err); ok {
		err = cause.Err // the address may be signed
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok && cause.Op != "read" && from == p.Offset {
		return nil, fmt.Errorf("no connection to %s (%w)", request.URL.Host, err) // offline: waiting will not help
	}
	return nil, passing{error: err}
}

// keepTokenAtHome is stricter than net/http, which passes a token on to subdomains and other ports.
func keepTokenAtHome(next *http.Request, earlier []*http.Request) error {
	if home := earlier[0].URL; next.URL.Scheme != home.Scheme || next.URL.Host != home.Host {
		next.Header.Del("Authorization")
	}
	if len(earlier) >= 10 {
		return errors.New("the hub redirects without end")
	}
	return nil
}

// untilReset finds the seconds in a header such as `"resolvers";r=0;t=55`.
var untilReset = regexp.MustCompile(`;\s*t\s*=\s*(\d+)`)

// firstByte returns where in the file the body starts, which is before the wanted byte if ranges are ignored.
func firstByte(response *http.Response, wanted int64) (int64, error) {
	status := response.StatusCode
	refusal := fmt.Errorf("the hub answered %d %s", status, http.StatusText(status))
	switch {
	case status == http.StatusOK:
		return 0, nil
	case status == http.StatusPartialContent:
		var first int64
		if _, err := fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-", &first); err != nil || first < 0 || first > wanted {
			return 0, errors.New("the hub sent another range than was asked for")
		}
		return first, nil
	case status == http.StatusTooManyRequests, status == http.StatusRequestTimeout, status >= 500:
		asked := response.Header.Get("Retry-After")
		if limit := untilReset.FindStringSubmatch(response.Header.Get("RateLimit")); limit != nil && status == http.StatusTooManyRequests {
			asked = limit[1]
		}
		seconds, _ := strconv.ParseInt(asked, 10, 32) // otherwise the usual pause
		return 0, passing{refusal, time.Duration(seconds) * time.Second}
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return 0, fmt.Errorf("%w (check HF_TOKEN and HF_ENDPOINT)", refusal)
	default:
		return 0, refusal
	}
}

// The variables here mean what they do to the hub's own client.

const officialEndpoint = "https://huggingface.co"

func endpoint() string {
	return strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), officialEndpoint), "/")
}

func hubHome() string {
	home, _ := os.UserHomeDir() // without one, nothing will be found there
	return cmp.Or(cache.PathIn("HF_HOME"), filepath.Join(cmp.Or(cache.PathIn("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "huggingface"))
}

func hubCache() string {
	return cmp.Or(cache.PathIn("HF_HUB_CACHE"), cache.PathIn("HUGGINGFACE_HUB_CACHE"), filepath.Join(hubHome(), "hub"))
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
		saved, _ := os.ReadFile(cmp.Or(cache.PathIn("HF_TOKEN_PATH"), filepath.Join(hubHome(), "token"))) // the models are public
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
