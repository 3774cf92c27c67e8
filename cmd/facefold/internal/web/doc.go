// Package web is what facefold shows in a browser: the rating page, which a
// [Server] serves, and the report of [WriteReport]. Neither makes an outside request.
package web

import (
	"cmp"
	"embed"
	"html/template"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"
)

//go:embed static templates
var assets embed.FS

// Theme is the style sheet with the colours and type of all of facefold's pages.
//
//go:embed static/theme.css
var Theme string

// templates are parsed at first use, so that other commands do not pay for them.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"join": strings.Join,
		"keycap": func(key string) string {
			return cmp.Or(map[string]string{"arrowleft": "←", "arrowdown": "↓", "arrowright": "→"}[key], strings.ToUpper(key))
		},
		"count": func(n int) string { return humanize.Comma(int64(n)) },
	}).ParseFS(assets, "templates/*"))
})
