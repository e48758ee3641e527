package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/mirror"
	"github.com/wend/wend/internal/settings"
	"github.com/wend/wend/internal/store"
	"github.com/wend/wend/internal/store/engine"
	"github.com/wend/wend/internal/text/prose"
	"github.com/wend/wend/internal/text/safetext"
)

// archiveFlags are those with which crawl keeps the pages.
type archiveFlags struct {
	path                  string
	fileSize, maxDownload byteSize
	set                   *pflag.FlagSet
}

func (f *archiveFlags) register(set *pflag.FlagSet) {
	defaults := settings.Settings{}.WithDefaults()
	f.set, f.fileSize, f.maxDownload = set, byteSize(defaults.WARCSize), byteSize(defaults.MaxDownload)
	set.StringVar(&f.path, "warc", "", "keep every response in this .warc.gz or .warc `FILE`, with all that pages need to be shown")
	set.Var(&f.fileSize, "warc-size", "begin another file of the archive at this `SIZE`")
	set.Var(&f.maxDownload, "max-download", "keep at most this `SIZE` of one response in the archive")
}

func (f *archiveFlags) apply(cfg *crawl.Config, database string) error {
	switch {
	case f.fileSize <= 0 || f.maxDownload <= 0:
		return errors.New("--warc-size and --max-download must be above zero")
	case sameName(f.path, database):
		return errors.New("--warc and --db each need a file of their own")
	}
	cfg.WARC = f.path
	if f.set.Changed("warc-size") {
		cfg.WARCSize = int64(f.fileSize)
	}
	if f.set.Changed("max-download") {
		cfg.MaxDownload = int64(f.maxDownload)
	}
	return nil
}

func (a *app) warnAll(notes []string) {
	const most = 20
	for _, note := range notes[:min(len(notes), most)] {
		a.warnf("%s", note)
	}
	if len(notes) > most {
		a.warnf("and %s more like these", prose.Number(len(notes)-most))
	}
}

// openArchiveOf opens the archive of a crawl that is to be exported.
func (a *app) openArchiveOf(ctx context.Context, db store.Reader, database string) (*archive.Archive, error) {
	kept, err := archive.OfCrawl(ctx, db, filepath.Dir(database), ".")
	if errors.Is(err, archive.ErrNone) {
		name := shellWord(engine.Display(database))
		return nil, fmt.Errorf("%s holds the graph and not the pages; to keep those too, run 'wend crawl --db %s --warc site.warc.gz'", name, name)
	}
	if err == nil {
		a.warnAll(kept.Damage())
	}
	return kept, err
}

func (a *app) exportWACZ(ctx context.Context, db store.Reader, database, output string) error {
	if isStdout(output) && isTerminal(a.stdout) {
		return errors.New("a WACZ file is binary; give -o FILE.wacz")
	}
	kept, err := a.openArchiveOf(ctx, db, database)
	if err != nil {
		return err
	}
	defer kept.Close()
	if slices.ContainsFunc(kept.Paths(), func(path string) bool { return sameFile(path, output) }) {
		return fmt.Errorf("-o %s would replace the archive", output)
	}
	return a.writeResult(output, func(w io.Writer) error { return kept.WriteWACZ(ctx, w, db) })
}

func (a *app) exportMirror(ctx context.Context, db store.Reader, database, folder string) error {
	kept, err := a.openArchiveOf(ctx, db, database)
	if err != nil {
		return err
	}
	defer kept.Close()
	if isStdout(folder) {
		return errors.New("a mirror is a folder; name it with -o FOLDER")
	}
	if entries, _ := os.ReadDir(folder); len(entries) > 0 { // making it says what else is wrong
		return fmt.Errorf("%s is not empty; a mirror needs a new folder, or an empty one", folder)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil { // the umask decides, as for any output
		return cannotWrite(folder, err)
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return cannotWrite(folder, err)
	}
	defer root.Close()
	result, err := mirror.Write(ctx, root, db, kept)
	if err != nil {
		// A part of a mirror would pass for the whole, and keep the next try out.
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			_ = root.RemoveAll(entry.Name()) // the first error says more
		}
		return cannotReplace(folder, err)
	}
	slices.Sort(result.Flaws)
	a.warnAll(result.Flaws)
	fmt.Fprintf(a.stdout, "Copied %s. Open %s.\n", prose.Count(result.Files, "file"), safetext.Line(filepath.Join(folder, "index.html")))
	return nil
}
