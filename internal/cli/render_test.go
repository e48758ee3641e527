package cli

import (
	"testing"

	"github.com/wend/wend/internal/testkit/testenv"
	"github.com/wend/wend/render"
)

func TestRenderScripts(t *testing.T) {
	if _, err := render.Find(""); err != nil {
		testenv.Missing(t, "%v", err)
	}
	runScripts(t, "render", nil)
}
