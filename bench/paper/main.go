// Command paper measures scoring on SCUT-FBP5500, and rewrites the tables in docs/results.md.
//
//	paper FOLDER TABLE...
package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"facefold/internal/atomicfile"
	"facefold/internal/must"
)

const page = "docs/results.md"

var tables = map[string]func(*dataSet) string{
	"methods":       methodsTable,
	"distributions": distributionsTable,
	"curve":         curveTable,
	"refinements":   refinementsTable,
	"suggest":       suggestTable,
}

func main() {
	if len(os.Args) < 3 {
		log.Fatal("give the folder of SCUT-FBP5500 and the tables to make; `make paper` does")
	}
	data := loadDataSet(os.Args[1])
	for _, name := range os.Args[2:] {
		if tables[name] == nil {
			log.Fatalf("there is no table %q", name)
		}
		text := tables[name](data)
		fmt.Println(text)
		rewrite(name, text)
	}
}

// rewrite puts the text between the table's marks.
func rewrite(name, text string) {
	start, end := "<!-- table "+name+" -->\n", "<!-- end -->\n"
	before, rest, _ := strings.Cut(string(must.Get(os.ReadFile(page))), start)
	_, after, found := strings.Cut(rest, end)
	if !found {
		log.Fatalf("%s has no place for the table %q", page, name)
	}
	must.Succeed(atomicfile.Write(page, func(w io.Writer) error {
		_, err := io.WriteString(w, before+start+text+end+after)
		return err
	}))
}

func line(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func header(cells ...string) string {
	return line(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}

// figure drops the leading zero, as the paper does.
func figure(value float64, digits int) string {
	return strings.Replace(fmt.Sprintf("%.*f", digits, value), "0.", ".", 1)
}
