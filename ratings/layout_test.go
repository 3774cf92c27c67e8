package ratings

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"facefold/internal/seq"
	"facefold/internal/testkit"
	"facefold/table"
)

func readFor(t testing.TB, ids, name, content string, options Layout) (*Records, error) {
	file, err := Open(table.File(testkit.File(t, name, strings.ReplaceAll(content, "|", "\n"))), options)
	if err != nil {
		return nil, err
	}
	return file.Read(NewMatcher(strings.Fields(ids)))
}

func TestTheItemsDecideTheLayout(t *testing.T) {
	type options = Layout
	const abc, numbered = "a.jpg b.jpg c.jpg", "1.jpg 2.jpg 3.jpg 4.jpg 5.jpg"
	for i, test := range []struct {
		ids, content string
		options      options
		want         string
	}{
		{abc, "id,wer,was,wie|1,x,a,3|2,x,B,4", options{}, "a.jpg=3 b.jpg=4"},
		{abc, "path,file,v|/p/a.jpg,a.jpg,3|/p/b.jpg,b.jpg,4", options{}, "a.jpg=3 b.jpg=4"},
		{abc, "photo,key,rt_ms|a,f,310|b,j,1200|c,f,800", options{}, "error: Layout.Values key; or Layout.Values rt_ms"},
		{abc, "photo,rater,rating|a,x,1|a,y,2|a,Mean,1.5", options{}, "a.jpg@x=1 a.jpg@y=2"},
		{abc, "rater,a,b,c|x,1,2,|Average rating,3,3,|y,5,4,", options{}, "a.jpg@x=1 b.jpg@x=2 a.jpg@y=5 b.jpg@y=4"},
		{abc, "photo,rating|a,1|b,2", options{Form: AsPairs}, "error: two columns of items"},
		{abc, "photo,v|a,1|b,2", options{Values: []string{"v"}, Rater: "v"}, "error: both the raters and"},
		{abc, "photo;rating;|a.jpg;3;70|b.jpg;4;71", options{}, "a.jpg=3 b.jpg=4"},
		{abc, "3.5 a.jpg|4 b.jpg", options{}, "a.jpg=3.5 b.jpg=4"},
		{abc, "photo,rating|a,3|<p>Press a key</p>,space|,9|z,1|b,-99", options{Missing: []string{"-99.0"}}, "a.jpg=3"},
		{abc, "changed,reference,mos|a,c,3.2|b,c,4.1", options{}, "a.jpg=3.2 b.jpg=4.1"},
		{abc, "photo,kind,v|a,x,1|a,y,2|b,X,3", options{Where: []string{"Kind=x"}}, "a.jpg=1 b.jpg=3"},
		{abc, "photo,ms,v|a,90,1|b,800,2|c,,3", options{Values: []string{"v"}, Where: []string{"ms>=200"}}, "b.jpg=2"},
		{abc, "photo,ms,v|a,90,1|b,slow,2", options{Values: []string{"v"}, Where: []string{"ms>9"}}, `error: not a number`},
		{abc, "photo,day,v|a,2026-05-31,1|b,2026-06-30 9:00,2", options{Where: []string{"day=2026-06"}}, "b.jpg=2"},
		{abc, "photo,kind,v|a,x,1", options{Where: []string{"kind=z"}}, `error: no row has that, only "x"`},
		{"a_1.png a_2.png", "p,n,v|a,1,3|a,2,4", options{Name: "{p}_{n}.png"}, "a_1.png=3 a_2.png=4"},
		{abc, `photo,rating|a,"{""Q0"":3}"|b,"{""Q0"":""4""}"`, options{}, "a.jpg=3 b.jpg=4"},

		{numbered, "participant,bild,v|1,4,2|2,4,3|1,5,1", options{}, "4.jpg@1=2 4.jpg@2=3 5.jpg@1=1"},
		{numbered, "age,1.jpg,2.jpg,3.jpg|1,7,,|2,,,|4,,,|5,,8,", options{}, "1.jpg@row 2=7 2.jpg@row 5=8"},
		{numbered, "1,3|2,5|3,1", options{}, "1.jpg=3 2.jpg=5 3.jpg=1"},
		{numbered, "x,y,v|1,2,0.5|2,1,0.7|1,1,0.2", options{},
			"error: Layout.Items x; or Layout.Items y; or Layout.Items x Layout.Items y Layout.Form ranking"},
		{numbered, "id,1,2,3|1,1,2,7|2,5,5,0|3,0,0,10|4,2,2,6", options{}, "1.jpg=[1 2 3] [1 2 7] 2.jpg=[1 2 3] [5 5 0] 3.jpg=[1 2 3] [0 0 10] 4.jpg=[1 2 3] [2 2 6]"},
		{numbered, "subject,1,2,3|1,4,,2|2,3,3,1", options{}, "1.jpg@1=4 3.jpg@1=2 1.jpg@2=3 2.jpg@2=3 3.jpg@2=1"},
		{"0 1 2", "age,v|1,0.5|2,0.7|1,0.2", options{Values: []string{"v"}}, "0=0.5 1=0.7 2=0.2"},

		{abc, "a.jpg,b.jpg,c.jpg|1,2,3", options{}, "a.jpg@row 2=1 b.jpg@row 2=2 c.jpg@row 2=3"},
		{abc, "Time,Nice? [a],Nice? [b],Nice? [c]|today,yes,no,yes|today,no,no,", options{}, "a.jpg@row 2='yes' b.jpg@row 2='no' c.jpg@row 2='yes' a.jpg@row 3='no' b.jpg@row 3='no'"},
		{abc, "rater,a_x,a_y,b_z,c_w|r,1,2,3,4", options{}, "error: both fit…Layout.Values"},
		{abc, "rater,a,b,c|r,1,2,3|s,1,2x,3|t,1,2,3|u,1,1,1", options{}, `error: row 3, "b"`},
		{abc, "photo,ann,bob|a,1,2|b,,5", options{Form: AsRaters}, "a.jpg@ann=1 a.jpg@bob=2 b.jpg@bob=5"},
		{abc, "photo,bad,good|a,1,2", options{Form: AsDistribution}, "a.jpg='bad' a.jpg='good' a.jpg='good'"},
		{abc, "photo,rating,group_1,group_2|a,2,0,1|b,1,1,0|c,4,0,1", options{}, "a.jpg=2 b.jpg=1 c.jpg=4"},
		{abc, "photo,vote1,vote2,vote3|a,2,2,3|b,1,2,1|c,5,4,4", options{}, "error: Layout.Form raters"},
		{abc, "photo,rt,response|a,451,bad|b,902,good|c,777,bad", options{}, "a.jpg='bad' b.jpg='good' c.jpg='bad'"},
		{abc, "photo,ms,answer|a,451,bad|b,902,good|c,777,bad", options{}, "error: Values ms; or Layout.Values answer"},
		{abc, "photo,v,,|a,1,,|b,2,,7|c,3,,", options{}, "a.jpg=1 b.jpg=2 c.jpg=3"},
		{abc, "photo,v,|a,1,|b,2,5,|c,3,", options{}, "error: row 3 has 3 cells"},
		{abc, "rater,a,b,c|r,1,2,3|Total,1,2,3", options{}, "a.jpg@r=1 b.jpg@r=2 c.jpg@r=3"},
		{abc, "who,a,b,c|,1,,3|,2,2,|,3,2,3", options{}, "a.jpg@row 2=1 c.jpg@row 2=3 a.jpg@row 3=2 b.jpg@row 3=2"},
		{abc, "rater,a,b,c|r,1,,|Max,,2,", options{}, "a.jpg@r=1 b.jpg@Max=2"},
		{abc, "photo,c-1,c0,c1|a,1,2,3|b,6,0,0|c,2,2,2", options{Values: []string{"3", "4"}, Form: AsDistribution},
			"a.jpg=[0 1] [2 3] c.jpg=[0 1] [2 2]"},
		{abc, "photo,who,v|a,x,1|a,y,2|b,x,3|b,y,3", options{Values: []string{"v"}}, `error: differ in "who"`},
		{abc, "photo,who,v|a,x,1|a,y,2|b,x,3|b,y,3", options{Rater: "who"}, "a.jpg@x=1 a.jpg@y=2 b.jpg@x=3 b.jpg@y=3"},

		{"ann bob cy", "ann,bob|bob,cy|cy,ann", options{}, "ann>bob bob>cy cy>ann"},
		{abc, "eins,zwei,sieger|a,b,b|a,c,a|c,b,c", options{Values: []string{"sieger"}},
			"b.jpg>a.jpg a.jpg>c.jpg c.jpg>b.jpg"},
		{abc, "eins,zwei,schlechter|a,b,b|a,c,a|c,b,c", options{}, "error: does not say which"},
		{abc, "left,right,less_nice|a,b,b|a,c,a", options{}, "a.jpg>b.jpg c.jpg>a.jpg"},
		{abc, "right,left,choice|a,b,1|a,c,2", options{}, "b.jpg>a.jpg a.jpg>c.jpg"},
		{abc, "first,second,response|a,b,2|a,c,1", options{}, "b.jpg>a.jpg a.jpg>c.jpg"},
		{abc, "first,second,response|a,b,f|a,c,j|b,c,j", options{}, "error: nothing says which won"},
		{abc, "img1,img2,session|a,b,1|a,c,2", options{}, "error: does not say which"},
		{abc, "item1,item2,item3,best|a,b,c,0|a,b,c,2", options{}, "a.jpg>b.jpg a.jpg>c.jpg c.jpg>a.jpg c.jpg>b.jpg"},
		{abc, "rater,a,b,c|r,1,2,3|s,2,2,4|N,2,2,2|Mean,1.5,2,3.5", options{}, "a.jpg@r=1 b.jpg@r=2 c.jpg@r=3 a.jpg@s=2 b.jpg@s=2 c.jpg@s=4"},
		{abc, "rater,trait,a,b,c|r,nice,1,2,3|r,old,2,2,4", options{}, `error: differ in "trait"`},
		{abc, "photo,rating|a,1 - Not at all|b,4|c,7 (Very)", options{}, "a.jpg=1 b.jpg=4 c.jpg=7"},
		{abc, "photo,rating|a,1|b,4|c,7|a,-99", options{}, "error: Layout.Missing=-99"},
		{abc, "photo,answer,trial|a,poor,1|b,good,2|c,poor,1", options{}, "a.jpg='poor' b.jpg='good' c.jpg='poor'"},
		{abc, "photo,X.1,X0,X1|a,1,2,3", options{Form: AsDistribution}, "error: a level twice"},
		{"1.1.jpg 1.2.jpg 1.10.jpg", "photo,rating|1.10,3|1.1,4|1.2,5", options{}, "1.10.jpg=3 1.1.jpg=4 1.2.jpg=5"},
		{"x y z", "one,other,answer|x,y,B|x,z,A|y,z,tie", options{}, "y>x x>z"},
		{abc, "img1,img2,response|a,b,2|a,c,1", options{}, "b.jpg>a.jpg a.jpg>c.jpg"},
		{abc, "left,right,left_wins|a,b,0|a,c,1", options{}, "b.jpg>a.jpg a.jpg>c.jpg"},
		{abc, "img1,img2,label|a,b,0|a,c,1|b,c,1", options{}, "error: nothing says which won"},
		{abc, "x,y,worse|a,b,a|a,c,c", options{}, "b.jpg>a.jpg a.jpg>c.jpg"},
		{abc, "x,y|a,b|a,c|b,c", options{}, "error: nothing says which won"},
		{abc, "x,y|a,b|a,c", options{Form: AsPairs}, "a.jpg>b.jpg a.jpg>c.jpg"},
		{abc, "p,q,r,most,least|a,b,c,b,a", options{}, "b.jpg>a.jpg b.jpg>c.jpg c.jpg>a.jpg"},
		{numbered, "left,right,winner|1,2,2|3,1,3|4,5,left", options{}, "2.jpg>1.jpg 3.jpg>1.jpg 4.jpg>5.jpg"},
		{abc, "left,right,winner,question|a,b,left,safe|a,c,right,rich", options{}, `error: differ in "question"`},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			r, err := readFor(t, test.ids, "r.csv", test.content, test.options)
			testkit.Check(t, test.want, r.brief, err)
		})
	}
}

func TestHeadingsOfASurveyMayHoldTraits(t *testing.T) {
	for ids, header := range map[string]string{
		"1.jpg 2.jpg 3.jpg":       "warm_1,warm_2,warm_3,calm_1,calm_2,calm_3",
		"CM1.jpg CM2.jpg CM3.jpg": "CM1_warm,CM2_warm,CM3_warm,CM1_calm,CM2_calm,CM3_calm",
	} {
		r, err := readFor(t, ids, "r.csv", "pid,"+header+"|ann,6,7,8,7,8,9", Layout{})
		want := fmt.Sprintf("[%[1]s %[1]s] [warm warm warm calm calm calm] [6 7 8 7 8 9] ann", ids)
		got := func() string { return fmt.Sprint(r.Names, r.Traits, r.Columns[0].Values, " ", r.Raters[0]) }
		testkit.Check(t, want, got, err)
	}
}

func TestRatersOnOtherScalesAreRefused(t *testing.T) {
	fives := []float64{1, 2, 3, 4, 5, 3}
	for want, other := range map[string][]float64{
		"error: ann…1 to 5…bob…0 to 100": {0, 20, 60, 100, 40, 40},
		"error: 2 to 10":                 {2, 4, 6, 8, 10, 6},
		"a generous rater":               {3, 4, 5, 6, 7, 7},
		"a harsh one":                    {1, 1, 2, 2, 3, 1},
		"a constant one":                 {1, 1, 1, 1, 1, 1},
	} {
		raters := slices.Concat(slices.Repeat([]string{"ann"}, 6), slices.Repeat([]string{"bob"}, 6))
		err := CheckOneScale(slices.Concat(fives, other), raters)
		testkit.Check(t, want, func() string { return strings.TrimPrefix(want, "error") }, err)
	}
}

func TestJSONTables(t *testing.T) {
	for content, want := range map[string]string{
		`[{"f": "a", "v": 3}, {"v": 4, "f": "b"}]`: "a.jpg=3 b.jpg=4", `{"a.jpg": 3, "b.jpg": 4}`: "a.jpg=3 b.jpg=4", `{"a": {"v": 3}, "b": {"v": 4}}`: "a.jpg=3 b.jpg=4",
		`{"f": "a", "v": 3}|{"f": "b", "v": 4}`: "a.jpg=3 b.jpg=4", `[1, 2]`: "error: not a table",
		`{"photo":{"0":"a","1":"b"},"rating":{"0":3,"1":4}}`: "error: orient", `{"version": 1, "ratings": [{"f": "a"}]}`: "error: not a table", `[{"f": "a", "v": 3}, {"f"`: "error: not a table",
	} {
		r, err := readFor(t, "a.jpg b.jpg", "r.json", content, Layout{})
		testkit.Check(t, want, r.brief, err)
	}
}

// longRatings has single ratings of 1,000 items, each rater giving one of the traits to 100 of them.
func longRatings(count, traits int, header string) (ids, text string) {
	random, truth := testkit.Random(1), testkit.Normal[float64](testkit.Random(2), traits, 1000)
	rows := []byte(header + "\n")
	for i := range count {
		item, trait := random.IntN(1000), i/100%traits
		rows = fmt.Appendf(rows, "r%d,%d.jpg,t%d,%.0f\n", i/100, item, trait, 50+10*truth.At(trait, item)+10*random.NormFloat64())
	}
	return strings.Join(seq.Tabulate(1000, strconv.Itoa), ".jpg ") + ".jpg", string(rows)
}

func TestTraitsAreToldFromGroupsOfRaters(t *testing.T) {
	ids, text := longRatings(30_000, 3, "rater,photo,kind,rating")
	r, err := readFor(t, ids, "r.csv", text, Layout{})
	testkit.Check(t, `error: differ in "kind"`, r.brief, err)
	ids, text = longRatings(30_000, 1, "rater,photo,lab,rating")
	lines := strings.Split(text, "\n")
	for i := 15_001; i < len(lines); i++ {
		lines[i] = strings.Replace(lines[i], ",t0,", ",t1,", 1)
	}
	r, err = readFor(t, ids, "r.csv", strings.Join(lines, "\n"), Layout{})
	testkit.Check(t, "30000", func() string { return fmt.Sprint(len(r.Rows)) }, err)
}

func BenchmarkReadSingleRatings(b *testing.B) {
	ids, text := longRatings(1_500_000, 30, "rater,photo,trait,rating")
	path := testkit.File(b, "r.csv", text)
	for b.Loop() {
		r := testkit.Must(testkit.Must(Open(table.File(path), Layout{Trait: "trait"})).Read(NewMatcher(strings.Fields(ids))))
		b.Log(r.Summary())
	}
}
