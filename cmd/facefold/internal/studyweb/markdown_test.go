package studyweb

import (
	"strings"
	"testing"
)

func TestNoWordOfAPlansTextIsLost(t *testing.T) {
	for text, want := range map[string]string{
		"<p>We store your id.</p>":                "<p>&lt;p&gt;We store your id.&lt;/p&gt;</p>",
		"Ask <your supervisor>.":                  "<p>Ask &lt;your supervisor&gt;.</p>",
		"    # Hi\n\n    **All** is\n    kept\n ": "<h1>Hi</h1><p><strong>All</strong> iskept</p>",
		"- a\n    - b":                            "<ul><li>a<ul><li>b</li></ul></li></ul>",
		"<a@b.org> [c]\n\n[c]: d":                 `<p><a href="mailto:a@b.org">a@b.org</a> <a href="d">c</a></p>`,
		"":                                        "",
	} {
		if got := strings.ReplaceAll(string(markdown(text)), "\n", ""); got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
}
