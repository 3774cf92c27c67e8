// Package web is what facefold shows in a browser: the page of an [App],
// and the report of [WriteReport]. Neither makes an outside request.
package web

import (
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
		"join":  strings.Join,
		"count": func(n int) string { return humanize.Comma(int64(n)) },
	}).ParseFS(assets, "templates/*"))
})
