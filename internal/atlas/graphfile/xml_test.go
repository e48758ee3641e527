package graphfile

import "testing"

func graphMLFiles() map[string]example {
	return map[string]example{
		"networkx": {want: "a=Ada | a-b:2.5 | b-c:3 | z", file: `<?xml version='1.0' encoding='utf-8'?>
			<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
			<key id="d0" for="node" attr.name="title"/><key id="d1" for="node" attr.name="Label"/>
			<key id="d2" for="edge" attr.name="weight"><default>3</default></key>
			<graph edgedefault="undirected">
			<edge source="a" target="b"><data key="d2">2.5</data></edge><edge source="c" target="b"/>
			<node id="a"><data key="d1">Ada</data><data key="d0">Countess</data></node><node id="z"/>
			</graph></graphml>`},
		"yEd": {want: "n0=Group | n0::n0=Two lines | n0::n0>n1", file: `<graphml xmlns:y="y"><graph edgedefault="directed">
			<node id="n0"><data key="d6"><y:GroupNode><y:NodeLabel>Group</y:NodeLabel><y:NodeLabel>Folder 1</y:NodeLabel></y:GroupNode></data>
			<graph><node id="n0::n0"><data key="d6"><y:NodeLabel/><y:NodeLabel>Two
			lines<y:LabelModel>x</y:LabelModel></y:NodeLabel><y:node/></data></node></graph></node>
			<edge source="n0::n0" target="n1"/></graph></graphml>`},
		"mixed":     {want: "a>b | b>a | b>c", file: `<graphml><graph><edge source="a" target="b" directed="false"/><edge source="b" target="c"/></graph></graphml>`},
		"hyperedge": {want: "a", warning: "hyperedges", file: `<graphml><graph><node id="a"/><hyperedge><endpoint node="a"/></hyperedge></graph></graphml>`},
		"Latin-1":   {want: "é", file: "<?xml version='1.0' encoding='ISO-8859-1'?><graphml><node id='\xe9'/></graphml>"},
		"UTF-16":    {want: "é", file: utf16("<?xml version='1.0' encoding='UTF-16'?><graphml><node id='é'/></graphml>")},
	}
}

func gexfFiles() map[string]example {
	return map[string]example{
		"Gephi": {want: "0=Ada & co | 0-1:2 | 1=Inner | 1-2:1", file: `<gexf xmlns="http://gexf.net/1.3"><graph><nodes>
			<node id="0" label="Ada &amp; co"><nodes><node id="1" label="Inner"/></nodes></node></nodes>
			<edges><edge source="0" target="1" weight="2.0"/><edge source="1" target="2"/></edges></graph></gexf>`},
		"attributes": {want: "u=Home | u>v:4 | v>w:1 | w>v:1", file: gzipped(`<gexf><graph defaultedgetype="directed">
			<attributes class="node"><attribute id="0" title="title"/></attributes>
			<attributes class="edge"><attribute id="0" title="Weight"/></attributes>
			<nodes><node id="u" label="u"><attvalues><attvalue for="0" value="Home"/></attvalues></node></nodes>
			<edges><edge source="u" target="v"><attvalues><attvalue for="0" value="4"/></attvalues></edge>
			<edge source="v" target="w" type="mutual"/></edges></graph></gexf>`)},
	}
}

func TestGraphML(t *testing.T) { checkExamples(t, graphMLFiles()) }

func TestGEXF(t *testing.T) { checkExamples(t, gexfFiles()) }

func FuzzGraphML(f *testing.F) { fuzz(f, graphMLFiles()) }

func FuzzGEXF(f *testing.F) { fuzz(f, gexfFiles()) }
