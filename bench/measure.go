package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A job is a command to measure.
type job struct {
	args    []string
	fresh   string // files that are removed before each run, as a pattern
	allowed []int  // exit statuses besides 0, as for broken links
}

// A cost is what one process used.
type cost struct {
	wall, cpu time.Duration
	megabytes float64 // peak resident memory
}

func (c cost) String() string {
	return fmt.Sprintf("%.2f s | %.2f s | %.0f MB", c.wall.Seconds(), c.cpu.Seconds(), c.megabytes)
}

func (c cost) wallRatio(other cost) float64 { return c.wall.Seconds() / other.wall.Seconds() }

func (b *bench) build(module, pkg, output string) error {
	cmd := exec.CommandContext(b.ctx, "go", "-C", module, "build", "-o", output, pkg)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	cmd.Stderr = os.Stderr
	return cmd.Run()
}

func (b *bench) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, args[0], args[1:]...)
	cmd.Dir = b.dir
	cmd.Env = append(os.Environ(), "no_proxy=*")
	return cmd
}

// output returns what a command prints.
func (b *bench) output(args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := b.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", args[0], err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

func (b *bench) remove(pattern string) {
	paths, _ := filepath.Glob(filepath.Join(b.dir, pattern)) // the patterns are valid
	for _, path := range paths {
		os.RemoveAll(path)
	}
}

func (b *bench) once(j job) (cost, error) {
	if j.fresh != "" {
		b.remove(j.fresh)
	}
	var stderr bytes.Buffer
	cmd := b.command(j.args...)
	cmd.Stderr = &stderr
	began := time.Now()
	err := cmd.Run()
	state := cmd.ProcessState
	if err != nil && !slices.Contains(j.allowed, state.ExitCode()) {
		return cost{}, fmt.Errorf("%s: %w\n%.2000s", j.args[0], err, &stderr)
	}
	kibibytes := state.SysUsage().(*syscall.Rusage).Maxrss
	return cost{time.Since(began), state.UserTime() + state.SystemTime(), float64(kibibytes) * 1024 / 1e6}, nil
}

// compare runs the jobs in turns, and returns the median cost of each.
func (b *bench) compare(runs int, jobs ...job) ([]cost, error) {
	samples := make([][]cost, len(jobs))
	for range runs {
		for i, j := range jobs {
			c, err := b.once(j)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], c)
		}
	}
	medians := make([]cost, len(jobs))
	for i, s := range samples {
		medians[i] = cost{
			median(s, func(c cost) time.Duration { return c.wall }),
			median(s, func(c cost) time.Duration { return c.cpu }),
			median(s, func(c cost) float64 { return c.megabytes }),
		}
	}
	return medians, nil
}

// slowRuns is the number of runs for programs that take long.
func (b *bench) slowRuns() int { return min(b.runs, 3) }

func median[T cmp.Ordered](samples []cost, part func(cost) T) T {
	slices.SortFunc(samples, func(a, b cost) int { return cmp.Compare(part(a), part(b)) })
	return part(samples[len(samples)/2])
}

func header(columns ...string) {
	fmt.Printf("| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat(" --- |", len(columns)))
}

func row(format string, args ...any) { fmt.Printf("| "+format+" |\n", args...) }

// expectPages fails unless a crawl holds as many good pages as it should, so
// that no figure comes from work left undone.
func (b *bench) expectPages(database string, want int) error {
	client := []string{"sqlite3", database}
	if strings.HasPrefix(database, "postgres") {
		client = []string{"psql", "-At", database, "-c"}
	}
	got, err := b.output(append(client, "SELECT count(*) FROM pages WHERE state = 'ok'")...)
	if err == nil && got != fmt.Sprint(want) {
		err = fmt.Errorf("the crawl holds %s good pages, not %d", got, want)
	}
	return err
}
