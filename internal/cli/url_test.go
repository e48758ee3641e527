package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
)

func TestURLScripts(t *testing.T)     { runScripts(t, "url", nil) }
func TestExplainScripts(t *testing.T) { runScripts(t, "explain", nil) }

func runURLCommand(ctx context.Context, stdin io.Reader, stdout io.Writer, args ...string) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: io.Discard}
	return a.run(ctx, append([]string{"url"}, args...)...)
}

func TestURLExamples(t *testing.T) {
	var examples struct {
		URLs            []map[string]any
		Same, Different [][]string
	}
	data, err := os.ReadFile("testdata/url_examples.json")
	if err == nil {
		err = json.Unmarshal(data, &examples)
	}
	if err != nil || len(examples.URLs) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	for _, want := range examples.URLs {
		var out strings.Builder
		runURLCommand(t.Context(), nil, &out, "--json", "--show-passwords", want["input"].(string))
		var got map[string]any
		if err := json.Unmarshal([]byte(out.String()), &got); err != nil {
			t.Fatalf("%s: %v", want["input"], err)
		}
		got["warns"], got["invalid"] = got["warnings"] != nil, got["error"] != nil
		if want["invalid"] == nil {
			want["invalid"] = false
		}
		if !jsonIncludes(got, want) {
			t.Errorf("got %swant %v", &out, want)
		}
	}
	for status, groups := range map[int][][]string{exitDone: examples.Same, exitNo: examples.Different} {
		for _, group := range groups {
			for _, other := range group[1:] {
				if got := runURLCommand(t.Context(), nil, io.Discard, "--equal", group[0], other); got != status {
					t.Errorf("--equal %s %s exits %d, want %d", group[0], other, got, status)
				}
			}
		}
	}
}

func jsonIncludes(got, want any) bool {
	wanted, isObject := want.(map[string]any)
	if !isObject {
		return reflect.DeepEqual(got, want)
	}
	object, _ := got.(map[string]any)
	for name, value := range wanted {
		if !jsonIncludes(object[name], value) {
			return false
		}
	}
	return true
}

func TestURLAnswersEachLineAndStopsOnASignal(t *testing.T) {
	stdin, typed := io.Pipe()
	defer typed.Close()
	printed, stdout := io.Pipe()
	ctx, interrupt := context.WithCancel(t.Context())
	status := make(chan int)
	go func() { status <- runURLCommand(ctx, stdin, stdout, "-f", "-") }()

	if _, err := io.WriteString(typed, "HTTP://example.org\r"); err != nil {
		t.Fatal(err)
	}
	if line, err := bufio.NewReader(printed).ReadString('\n'); line != "http://example.org/\n" {
		t.Errorf("got %q, %v", line, err)
	}
	interrupt()
	if got := <-status; got != exitInterrupted {
		t.Errorf("exit status %d", got)
	}
}
