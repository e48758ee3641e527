package check

import (
	"archive/zip"
	"strings"
	"testing"
	"testing/fstest"
)

func TestAManuscriptsPrintedPathIsNoLink(t *testing.T) {
	var packed strings.Builder
	w := zip.NewWriter(&packed)
	err := w.AddFS(fstest.MapFS{
		"_rels/.rels":       {Data: []byte(`<Relationships><Relationship Id="1" Type="http://x/officeDocument" Target="word/document.xml"/></Relationships>`)},
		"word/document.xml": {Data: []byte(`<document><p><r><t>Compiling kiln (file:///no/such/kiln)</t></r></p></document>`)},
	})
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	checkProject(t, "github", "-- .git/HEAD --\n-- README.md --\n[draft](draft.docx)\n-- draft.docx --\n"+packed.String())
}
