package check

import (
	"context"

	"github.com/wend/wend/internal/folder"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/weburl"
)

// Stored judges a crawl as a check of its starts would, run in the directory dir,
// but requests nothing. What the crawl has not tried is no problem.
func Stored(ctx context.Context, db store.Reader, dir string) (*Result, error) {
	info, err := db.Info(ctx)
	if err != nil {
		return nil, err
	}
	plan, err := settings.Parse(info.Plan.Settings)
	if err != nil {
		return nil, err
	}
	job := Job{Dir: dir}
	for _, start := range plan.Starts {
		u, err := weburl.Parse(start)
		if err != nil {
			return nil, err
		}
		job.Inputs = append(job.Inputs, u)
	}
	ignore, err := job.readIgnoreFiles()
	if err != nil {
		return nil, err
	}
	return Judge(ctx, db, Options{
		Directory: folder.AsFolder(folder.FileURL(dir)).String(), Inputs: job.Inputs,
		Generator: plan.Generator, Ignore: ignore, SkipFile: job.fileFilter(ignore),
	})
}
