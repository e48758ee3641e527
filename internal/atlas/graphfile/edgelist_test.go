package graphfile

import (
	"fmt"
	"strings"
	"testing"
)

func edgeLists() map[string]example {
	const path, weighted = "a>b | b>c", "a>b:1.5 | b>c:2"
	return map[string]example{
		"commas":            {file: "a,b\nb,c", want: path},
		"accents":           {file: "a,é\ne\u0301,b\n", want: "a>é | é>b"},
		"title alone":       {file: "My list\na,b\nb,c\n", want: "My list | " + path, warning: "if it is a title"},
		"mostly lone":       {file: "a,b\nx\ny\nz\n", want: "a>b | x | y | z"},
		"companies":         {file: "A Inc.,B Ltd.\nC Co.,D Inc.\n", want: "A Inc.>B Ltd. | C Co.>D Inc."},
		"padded":            {file: " a , b \n\n,,\nb, c,\n", want: path},
		"pipes":             {file: "a | b\nb | c\n", want: path},
		"arrows":            {file: "a -> b\nb -> c\n", want: path},
		"long arrows":       {file: "a --> b\nb --> c\n", want: path},
		"double arrows":     {file: "a => b\nb => c\n", want: path},
		"dashes":            {file: "a - b\nb - c\n", want: path},
		"dashes in names":   {file: "a - x,b\nb,c - y\n", want: "a - x>b | b>c - y"},
		"colons":            {file: "a: b\nb: c\n", want: path},
		"bare colons":       {file: "a:b\nb:c\n", want: path},
		"colons in names":   {file: "x:a x:b\nx:b x:c\n", want: "x:a>x:b | x:b>x:c"},
		"tuples":            {file: "('a', 'b'),\n('b', 'c')\n", want: path},
		"a Markdown table":  {file: "| from | to |\n|:--|---|\n| a | b |\n| b | c |\n", want: path},
		"counted rows":      {file: ",u,v\n0,a,b\n1,b,c\n", want: path, warning: "counts the rows"},
		"rows with ids":     {file: "id,person,friend,n\n1,a,b,1.5\n2,b,c,2\n", want: weighted, warning: "counts the rows"},
		"mixed white space": {file: "a   b\n  b c\nc\td\n", want: path + " | c>d"},
		"aligned":           {file: "New York   Oslo\nOslo       Rome\n", want: "New York>Oslo | Oslo>Rome"},
		"tabs":              {file: "Smith, J.\tApollo 11\nApollo 11\tx\n", want: "Apollo 11>x | Smith, J.>Apollo 11"},
		"numbered names":    {file: "Apollo 11,Apollo 12\nApollo 12,Apollo 13\n", want: "Apollo 11>Apollo 12 | Apollo 12>Apollo 13"},
		"old Mac":           {file: "a,b\rb,c\r", want: path},
		"Excel":             {file: "\ufeffsep=;\r\na;b\r\nb;c\r\n", want: path},
		"UTF-16":            {file: utf16("from\tto\r\né\t地図\r\n"), want: "é>地図"},
		"Windows-1252":      {file: "caf\xe9,b\n", want: "café>b"},
		"gzip":              {file: gzipped("a b\nb c\n"), want: path},
		"quotes":            {file: "\"a, \"\"x\"\"\",\"b\nc\"\n5\" disk,d\n", want: "5\" disk>d | a, \"x\">b\nc"},
		"quotes and spaces": {file: "\"a x\" b\nb \"c, y\"\n", want: "a x>b | b>c, y"},
		"lone names":        {file: "a,b\nx y\nb,c\nz,\n,w\n", want: path + " | w | x y | z"},
		"loops and repeats": {file: "a b\na b\nb c\nz z\n", want: path + " | z"},
		"comments":          {file: "# it's \"a, b\n% c\n// d\na b # e f\n\n# g\nb c\n", want: path},
		"hashtags":          {file: "# tags\n#go,#c\n#c,x\n", want: "#c>x | #go>#c"},
		"marked edge":       {file: "a,b\n#x,b\nb,c\n", want: path, warning: "line 2 is skipped"},
		"IRIs":              {file: "<urn:a> <urn:b>\n", want: "<urn:a>><urn:b>"},
		"go mod graph":      {file: "m a/b@v1.0.0\na/b@v1.0.0 go@1.26\n", want: "a/b@v1.0.0>go@1.26 | m>a/b@v1.0.0"},

		"header":             {file: "Weight,TARGET,Source\n1.5,b,a\n2,c,b\n", want: weighted},
		"title":              {file: "Links, from here to there\n\nfrom,to\na,b\nfrom,to\nb,c\n", want: path},
		"title and spaces":   {file: "Flights from Oslo to Rome\nfrom to\na b\nb c\n", want: path},
		"node called target": {file: "Rules\nsource,target\nall,target\n", want: "all>target"},
		"numbered rows":      {file: "id from to\n1 a b\n2 b c\n", want: path},
		"comment header":     {file: "# target,source\nb,a\nc,b\n", want: path},
		"Gephi":              {file: "Source;Target;Type;Id;Label;Weight\na;b;Undirected;0;x;1,5\nb;c;Undirected;1;;2\n", want: "a-b:1.5 | b-c:2"},
		"labels":             {file: "source_id,source_name,target_id,target_name\n1,Ada,2,Alan\n", want: "1=Ada | 1>2 | 2=Alan"},
		"links-csv":          {file: "source,target,fragment,kind,text,line,col\na,b,,anchor,\"x, y\",1,2\na,b,f,anchor,,3,4\n", want: "a>b"},
		"words on numbers":   {file: "who,whom,calls\na,b,1.5\nb,c,2\n", want: weighted},
		"unknown header":     {file: "x,y\na,b\nb,c\nc,a\n", want: path + " | c>a | x>y", warning: `"x" and "y" are read as an edge`},
		"heading as name":    {file: "start,end\nstart,a\n", want: "start>a | start>end"},
		"third column":       {file: "a,b,knows\nb,c,likes\n", want: path, warning: "the first two"},
		"two separators":     {file: "a,b;c\nd,e;f\n", want: "a,b>c | d,e>f", warning: `both ";" and ","`},
		"tags":               {file: "a,b,x;y\nb,c,x;z\n", want: path, warning: "the first two"},

		"SNAP":          {file: "# Undirected graph: x.txt\n# FromNodeId\tToNodeId\n0\t1\n1\t2\n", want: "0-1 | 1-2"},
		"KONECT":        {file: "% asym posweighted\n% 2 3 3\n1 2 5 1100000000\n2 3\t1 1100000001\n", want: "1>2:5 | 2>3:1"},
		"bipartite":     {file: "% bip unweighted\n1 1\n2 1\n", want: "left 1-right 1 | left 2-right 1"},
		"Matrix Market": {file: "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n", want: "1-2 | 2-3"},
		"networkx":      {file: "a b {'weight': 1.5, 'x': 1}\nb c {'weight': 2}\nc d {}\n", want: weighted + " | c>d:1"},

		"decimal commas":     {file: "a;b;1,5\nb;c;2,0\n", want: weighted},
		"commas and spaces":  {file: "a b 1,5\nb c 2,0\n", want: weighted},
		"European thousands": {file: "a;b;1.234\nb;c;1.000,5\n", want: "a>b:1234 | b>c:1000.5"},
		"thousands":          {file: "a;b;1,234\nb;c;2\n", want: "a>b:1234 | b>c:2", warning: "mark thousands"},
		"repeated weights":   {file: "a,b,0.5\na,b\nb,c,2\n", want: weighted},
		"not positive":       {file: "a,b,2\nb,c,0\nb,d,-1\n", want: "a>b:2 | c | d", warning: "left out (2 edges)"},
		"none positive":      {file: "a,b,0\nb,c,-2\n", want: path, warning: "ignored"},
		"not finite":         {file: "a,b,NaN\nb,c,2\nc,d,NA\n", want: "a>b:1 | b>c:2 | c>d:1", warning: "counts as 1 (2 edges)"},
	}
}

func TestEdgeLists(t *testing.T) { checkExamples(t, edgeLists()) }

func FuzzEdgeList(f *testing.F) { fuzz(f, edgeLists()) }

func TestRowsSurviveTheEndsOfBlocks(t *testing.T) {
	const rows = 100_000
	var file strings.Builder
	file.WriteString("source,target,text\r\n")
	for i := range rows {
		fmt.Fprintf(&file, "é%d,é%d,\"one,\r\ntwo,\r\nthree\"\r\n", i, i+1)
	}
	g, _, err := Read(strings.NewReader(file.String()), "file")
	if err != nil {
		t.Fatal(err)
	}
	if len(g.Pages) != rows+1 || g.Links.Count() != rows {
		t.Errorf("%d nodes and %d links", len(g.Pages), g.Links.Count())
	}
}
