// Package studyweb puts a study in the browser: the participants' [Site], which strangers may reach,
// and the [Owner]'s page, which they may not. Neither makes an outside request.
package studyweb

import (
	"bytes"
	"embed"
	"encoding/json"
	"html/template"
	"io"
	"net/http"
	"sync"

	"facefold/cmd/facefold/internal/web"
)

//go:embed static templates
var assets embed.FS

// templates are parsed at first use, so that other commands do not pay for them.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(ownerFunctions).ParseFS(assets, "templates/*"))
})

// serveStatic adds the shared files, and those that are named, under /static/.
func serveStatic(mux *http.ServeMux, names ...string) {
	mux.HandleFunc("GET /static/theme.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css; charset=utf-8")
		_, _ = io.WriteString(w, web.Theme)
	})
	for _, name := range append(names, "icon.svg", "controls.css", "dom.js") {
		mux.HandleFunc("GET /static/"+name, func(w http.ResponseWriter, r *http.Request) {
			http.ServeFileFS(w, r, assets, "static/"+name)
		})
	}
}

func writePage(w http.ResponseWriter, name string, data any) {
	var page bytes.Buffer
	if err := templates().ExecuteTemplate(&page, name, data); err != nil {
		http.Error(w, "The page cannot be made.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = page.WriteTo(w)
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value)
}

// largestBody has room for the longest replies to the most questions.
const largestBody = 64 << 10

// readJSON answers the request itself, and returns false, unless the body fills value.
func readJSON(w http.ResponseWriter, r *http.Request, value any) bool {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestBody))
	if err != nil {
		http.Error(w, "The request is over 64 KiB, or was cut short.", http.StatusRequestEntityTooLarge)
		return false
	}
	if json.Unmarshal(body, value) != nil {
		http.Error(w, "The request is not the JSON that the page sends.", http.StatusBadRequest)
		return false
	}
	return true
}
