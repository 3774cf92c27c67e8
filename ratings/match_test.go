package ratings

import (
	"fmt"
	"strings"
	"testing"

	"facefold/internal/testkit"
)

func TestMatch(t *testing.T) {
	for _, test := range []struct{ ids, names, want string }{
		{"a.jpg|A.jpg", "A.jpg|a.jpg|b.jpg|a.jpg", "[1 0 -1 0]"},
		{"x/a.jpg|x/b.jpg|y/c.jpg|y/d.jpg", `a.jpg|x\b.jpg|./y/c.jpg| Y/D.JPG `, "[-1 1 2 3]"},
		{"x/a.jpg|y/b.jpg", "a.jpg|B", "[0 1]"},
		{"a.jpg|b.jpg|x/a.jpg", `C:\P\a.jpg|C:\P\x\a.jpg|C:\P\gone\b.jpg`, "[0 2 -1]"},
		{"/home/me/a b.jpg|/home/me/x/b.jpg", "https://host.test/p/a%20b.jpg?v=1|https://host.test/p/x/b.jpg", "[0 1]"},
		{"1.jpg|phone/1.jpg|phone/2.jpg|phone/3.jpg|phone/4.jpg", "1.jpg|2.jpg|3.jpg|4.jpg", "[0 -1 -1 -1]"},
		{"a.JPG|b.JPG|c.JPG", "a.CR2|b.JPG.xmp|c.xmp", "[0 1 2]"},
		{"CFD-AF-200-N.jpg|CFD-AF-2001-N.jpg", "AF.200|af-2001", "[0 1]"},
		{"001_03.jpg|003_03.jpg", "X001|X003", "[0 1]"},
		{"a.jpg|b.jpg", "9f3c-b.jpg|77aa-a.jpg", "[1 0]"},
		{"face01.jpg|face02.jpg|face10.jpg", "10|2", "[2 1]"},
		{"DSC_1.jpg|DSC_2.jpg", "IMG_1.jpg|IMG_2.jpg", "error: no name matches"},
		{"A-1-N.jpg|A-1-H.jpg|A-2-N.jpg", "A-1|A-2", "error: could be"},
		{"caf\xe9.jpg", "caf%E9.jpg", "[0]"},
		{"a.b.jpg|c.png", "a.b|C|c.jpg", "[0 1 -1]"},
		{"CF1|CF2", "CF2.jpg", "[1]"},
		{"cafe\u0301.jpg|\u1112\u1161\u11ab.jpg|a b.jpg", "CAFÉ.jpg|한|a\u00a0b.jpg", "[0 1 2]"},
		{"007.jpg|000.jpg|010.jpg|7x.jpg", "7|0|10.0|70", "[0 1 2 -1]"},
		{"07.jpg|7.jpg", "7|07", "[1 0]"},
		{"0|1|2", "2.0|01", "[2 1]"},
		{"new/a.jpg|new/b.jpg", "old/b.jpg|old/a.jpg", "error: no name matches"},
		{"a.png|b.png", "b.jpg", "[1]"},
		{"bob/1.jpg|bob/2.jpg", "ann/1.jpg|bob/2.jpg", "[-1 1]"},
		{"Red barn 1.jpg|Dog 1 1.jpg|Dog 11.jpg", "Redbarn1|dog11", "[0 2]"},
		{"a.jpg", "", "[]"},
		{"x/a.jpg|y/a.jpg", "a.jpg", `error: "a.jpg" could be "x/a.jpg" or "y/a.jpg"`},
		{"a.jpg|a.png", "a", `error: could be "a.jpg" or "a.png"`},
		{"07.jpg|007.jpg", "7", "error: could be"},
		{"1.jpg", "ann/1.jpg|bob/1.jpg", `error: "ann/1.jpg" and "bob/1.jpg" both fit`},
		{"a.jpg|b.jpg", "x\x1b|y", `error: like "x\x1b", "y"…like "a.jpg", "b.jpg"`},
		{"a.jpg|café.jpg", "a.jpg|caf\xe9.jpg", "error: UTF-8"},
		{"0|1|2", "1.jpg", "error: no name matches…FeatureOptions.IDs"},
	} {
		split := func(list string) []string { return strings.FieldsFunc(list, func(r rune) bool { return r == '|' }) }
		rows, err := NewMatcher(split(test.ids)).Match(split(test.names))
		testkit.Check(t, test.want, func() string { return fmt.Sprint(rows) }, err)
	}
}
