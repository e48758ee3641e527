package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/check/annotate"
	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/visit"
)

// readSheet returns the one input of a check that annotates.
func readSheet(job *check.Job) (content []byte, mediaType string, err error) {
	if len(job.Inputs) != 1 {
		return nil, "", errors.New("--annotate takes one input")
	}
	content, isStream := job.Config.Documents[job.Inputs[0]]
	path, isLocal := check.LocalPath(job.Inputs[0].String())
	if !isStream && isLocal {
		if content, err = os.ReadFile(path); err != nil {
			return nil, "", fmt.Errorf("--annotate: %w", cannotRead(path, err))
		}
	}
	mediaType = visit.FormatOfInput(job.Inputs[0], "", content[:min(len(content), 1024)])
	if !isLocal || !annotate.CanAnnotate(mediaType) {
		return nil, "", errors.New("--annotate needs a CSV, TSV or .xlsx file as its input")
	}
	return content, mediaType, nil
}

func checkAnnotation(output string, job *check.Job) error {
	_, mediaType, err := readSheet(job)
	if err == nil && output != "-" && (format.ByName(output) == format.Excel) != (format.Canonical(mediaType) == format.Excel) {
		return fmt.Errorf("--annotate keeps the input's format, so %s needs the input's extension", output)
	}
	return err
}

func writeAnnotated(out io.Writer, job *check.Job, result *check.Result) error {
	content, mediaType, err := readSheet(job)
	if err == nil {
		content, err = annotate.Sheet(content, mediaType, result)
	}
	if err == nil {
		_, err = out.Write(content)
	}
	return err
}
