package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"
)

// render compares the CPU of wend and of render/baseline.mjs, watches memory over
// many routes, and counts what is rendered of two static manuals.
func (b *bench) render() error {
	if b.apps == "" {
		fmt.Println("Left out, since -apps is not given.")
		return nil
	}
	// Browsers leave orphans, whose CPU counts only if this process reaps them.
	const setChildSubreaper = 36
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0); errno != 0 {
		return errno
	}
	for _, part := range []func() error{b.renderCPU, b.renderMemory, b.renderManuals} {
		if err := part(); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

// wholeCost runs a job, and counts every process that it starts.
func (b *bench) wholeCost(j job) (cost, error) {
	spent := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // fails only for a bad argument
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	before := spent()
	c, err := b.once(j)
	time.Sleep(time.Second / 2)
	for pid := 1; pid > 0; {
		pid, _ = syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
	}
	c.cpu = spent() - before
	return c, err
}

func (b *bench) renderCPU() error {
	var truth map[string]struct{ Start string }
	content, err := os.ReadFile(filepath.Join(b.apps, "truth.json"))
	if err == nil {
		err = json.Unmarshal(content, &truth)
	}
	baseline, _ := filepath.Abs("render/baseline.mjs") // fails only without a working folder
	server := exec.CommandContext(b.ctx, "node", filepath.Join(b.apps, "serve.mjs"))
	output, _ := server.StdoutPipe()
	if err != nil || server.Start() != nil {
		return fmt.Errorf("cannot serve %s: %w", b.apps, err)
	}
	defer func() { _, _ = server.Process.Kill(), server.Wait() }()
	var origin string
	if _, err := fmt.Fscanln(output, &origin); err != nil {
		return err
	}
	header("Site", "wend wall", "CPU", "Playwright wall", "CPU", "wend / Playwright: CPU")
	for _, name := range []string{"docsify", "vue", "react", "lit", "late", "swagger"} {
		jobs := []job{
			{args: []string{b.wend, "check", "--render", "--external", "skip", origin + truth[name].Start}, allowed: []int{1}},
			{args: []string{"node", baseline, b.apps, origin, "--sites", name, "--reuse", "--browser", "chromium-headless-shell"}},
		}
		var samples [2][]cost
		for range b.slowRuns() {
			for i, j := range jobs {
				c, err := b.wholeCost(j)
				if err != nil {
					return err
				}
				samples[i] = append(samples[i], c)
			}
		}
		wall := func(i int) float64 { return median(samples[i], func(c cost) time.Duration { return c.wall }).Seconds() }
		cpu := func(i int) float64 { return median(samples[i], func(c cost) time.Duration { return c.cpu }).Seconds() }
		row("%s | %.1f s | %.1f s | %.1f s | %.1f s | %.2f", name, wall(0), cpu(0), wall(1), cpu(1), cpu(0)/cpu(1))
	}
	return nil
}

// renderMemory crawls the Vue application with more routes, and gives the peak of each quarter.
func (b *bench) renderMemory() error {
	const routes, quarters = 2000, 4
	var mu sync.Mutex
	var peaks [quarters]int
	served := 0
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/vue/data/"), ".json"))
		switch {
		case err != nil && path.Ext(r.URL.Path) == "":
			http.ServeFile(w, r, filepath.Join(b.apps, "www/vue/index.html"))
		case err != nil || n >= routes:
			http.ServeFile(w, r, filepath.Join(b.apps, "www", r.URL.Path))
		default:
			links := []string{"/vue/"}
			for child := 3*n + 1; child <= 3*n+3 && child < routes; child++ {
				links = append(links, fmt.Sprint("/vue/p/", child))
			}
			_ = json.NewEncoder(w).Encode(map[string]any{"title": fmt.Sprint("Page ", n), "prose": []string{strings.Repeat("The ferry leaves. ", 200)}, "links": links})
			mu.Lock()
			defer mu.Unlock()
			served++
			if quarter := min(served*quarters/routes, quarters-1); served%25 == 0 {
				peaks[quarter] = max(peaks[quarter], kibibytesBelow(os.Getpid()))
			}
		}
	}))
	defer server.Close()
	c, err := b.wholeCost(job{args: []string{b.wend, "crawl", "--render", "--db", "routes.db", server.URL + "/vue/"}, fresh: "routes.db*"})
	if err != nil {
		return err
	}
	header("Routes", "Wall", "CPU", "Peak of the first 500", "Second", "Third", "Last")
	row("%d | %.1f s | %.1f s | %d MB | %d MB | %d MB | %d MB", routes, c.wall.Seconds(), c.cpu.Seconds(), peaks[0]/977, peaks[1]/977, peaks[2]/977, peaks[3]/977)
	const scripts = 3
	return b.expectPages("routes.db", routes+scripts)
}

// kibibytesBelow adds up the proportional memory of a process's descendants.
func kibibytesBelow(ancestor int) (sum int) {
	field := func(pid int, file, name string) (value int) {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file)) // it may have ended
		_, rest, _ := strings.Cut(string(text), "\n"+name+":")
		_, _ = fmt.Sscan(rest, &value)
		return value
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		above := field(pid, "status", "PPid")
		for above > 1 && above != ancestor {
			above = field(above, "status", "PPid")
		}
		if above == ancestor {
			sum += field(pid, "smaps_rollup", "Pss")
		}
	}
	return sum
}

func (b *bench) renderManuals() error {
	manuals, err := chooseManuals("postgres,jdk")
	if err != nil {
		return err
	}
	header("Site", "Plain crawl", "With --render", "Pages rendered", "Pages lost", "Links lost")
	for _, manual := range manuals {
		server, err := b.nginx(manual.folder, false)
		if err != nil {
			return err
		}
		defer server.stop()
		crawl := []string{b.wend, "crawl", "http://" + server.address + "/", "--db"}
		plain, err := b.once(job{args: append(crawl, "plain.db"), fresh: "plain.db*"})
		if err != nil {
			return err
		}
		b.remove("shown.db*")
		began := time.Now()
		summary, err := b.output(append(crawl, "shown.db", "--render")...)
		if err != nil {
			return err
		}
		took, rendered := time.Since(began), 0
		_, count, _ := strings.Cut(summary, " shown ")
		_, _ = fmt.Sscan(count, &rendered) // there is no such line if none was
		lost, err := b.output("sqlite3", "plain.db", `ATTACH 'shown.db' AS shown; SELECT
			(SELECT count(*) FROM (SELECT url, state FROM main.pages EXCEPT SELECT url, state FROM shown.pages)),
			(SELECT count(*) FROM (SELECT * FROM main.links EXCEPT SELECT * FROM shown.links))`)
		if err != nil {
			return err
		}
		row("%s | %.1f s | %.1f s | %d | %s", manual.name, plain.wall.Seconds(), took.Seconds(), rendered, strings.ReplaceAll(lost, "|", " | "))
	}
	return nil
}
