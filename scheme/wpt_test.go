package scheme

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/wend/wend/internal/testkit/testenv"
	"github.com/wend/wend/weburl"
)

func readWPT(t *testing.T, name string) (cases [][]any) {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, "urls/wpt/"+name))
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatalf("%s has no cases: %v", name, err)
	}
	return cases
}

// checkData reads a data URL. The bytes wanted are a JSON array, or nil for an error.
func checkData(t *testing.T, input string, want any) Data {
	t.Helper()
	var v Data
	u, err := weburl.Parse(input)
	if err == nil {
		v, err = ReadData(u)
	}
	numbers, valid := want.([]any)
	var content []byte
	for _, n := range numbers {
		content = append(content, byte(n.(float64)))
	}
	if (err == nil) != valid || !bytes.Equal(v.Bytes, content) {
		t.Errorf("%q gives %v, %v, want %v", input, v.Bytes, err, want)
	}
	return v
}

func TestWPTDataURLs(t *testing.T) {
	for _, c := range readWPT(t, "data-urls.json") {
		v := checkData(t, c[0].(string), c[len(c)-1])
		if c[1] != nil && v.ContentType() != c[1] {
			t.Errorf("%q has the type %q, want %q", c[0], v.ContentType(), c[1])
		}
	}
}

func TestWPTBase64(t *testing.T) {
	for _, c := range readWPT(t, "base64.json") {
		checkData(t, "data:;base64,"+c[0].(string), c[1])
	}
}
