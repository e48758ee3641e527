package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/wend/wend/crawl"
	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/weburl"
)

type getFlags struct {
	clientFlags
	render     renderFlags
	output     string
	remoteName bool
	include    bool
	resume     bool
	quiet      bool
	from       []string
	message    string
	newsServer string
	ftpTLS     bool
	retries    int
	timeout    time.Duration
}

func (a *app) getCommand() *cobra.Command {
	var f getFlags
	cmd := &cobra.Command{
		Use:   "get URL...",
		Short: "Retrieve any URL",
		Long: `Retrieve each URL over the protocol that it names, following redirects, and
write it to standard output or to a file.

The schemes are http, https, ftp, ftps, gopher, gophers, gemini, news, nntp,
finger, whois, wais, prospero, z39.50r, z39.50s, file, data, cid and mid. A
telnet, rlogin or tn3270 URL opens a session. A mailto URL gives the message
that it describes, which is never sent. The variable SCHEME_proxy sends any
network scheme, even an unknown one, through an HTTP gateway.

On a terminal, menus and listings are laid out, control characters are escaped
and binary data is not shown. A pipe, a file and "-o -" get the bytes as they are.

A download goes to FILE.part, and replaces FILE only when it is complete.

The exit status is 1 if any URL could not be retrieved.`,
		Example: `  wend get https://example.org/
  wend get -O ftp://ftp.example.org/pub/release.tar.gz
  wend get -C -o disk.iso https://example.org/disk.iso
  wend get --from site.warc.gz https://example.org/about.html
  wend get gopher://gopher.example.org/
  wend get --message page.mhtml cid:logo@example.org -o logo.png
  wend get 'mailto:ann@example.org?subject=Hello' | sendmail -t`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.runGet(cmd.Context(), &f, args) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write to `FILE`, or into it if it is a folder; - is standard output, unchanged")
	flags.BoolVarP(&f.remoteName, "remote-name", "O", false, "write each URL to a file named after it")
	flags.BoolVarP(&f.include, "include", "i", false, "print the status and header first, and the body of a refusal too")
	flags.BoolVarP(&f.resume, "continue", "C", false, "go on with a download that was cut short")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "show no progress and no notes, only errors")
	flags.StringArrayVar(&f.from, "from", nil, "read from this WARC or WACZ `FILE`, and not from the network; may be repeated")
	flags.StringVar(&f.message, "message", "", "look cid and mid URLs up in this message, MHTML or mbox `FILE`; - is standard input")
	flags.StringVar(&f.newsServer, "news-server", "", "ask `HOST[:PORT]` for news URLs that name no server (default $NNTPSERVER)")
	flags.BoolVar(&f.ftpTLS, "ftp-tls", false, "require TLS (AUTH TLS) for ftp URLs")
	flags.IntVar(&f.retries, "retries", 2, "try `N` more times after a failure that may pass")
	flags.DurationVar(&f.timeout, "timeout", 30*time.Second, "give up when the server is silent for this long; 0 waits for ever")
	f.render.register(cmd)
	f.register(flags)
	markRivals(flags, "output", "remote-name")
	return cmd
}

// A getJob is one URL and where it goes.
type getJob struct {
	url  weburl.URL
	file string // empty for standard output
}

func (a *app) runGet(ctx context.Context, f *getFlags, args []string) error {
	if f.resume { // curl spells it "-C -"
		args = slices.DeleteFunc(args, func(arg string) bool { return arg == "-" })
	}
	if err := f.check(args); err != nil {
		return fmt.Errorf("%w (see 'wend get --help')", err)
	}
	var urls []weburl.URL
	for _, arg := range args {
		u, err := resolveInput(arg)
		if _, invalid := errors.AsType[*weburl.Error](err); invalid {
			a.warnf("%v", err)
			continue
		} else if err != nil {
			return err
		}
		urls = append(urls, u)
	}
	jobs, err := f.jobs(urls)
	if err != nil {
		return err
	}
	client, err := a.getClient(ctx, f, urls)
	if err != nil {
		return err
	}
	defer client.Close()

	g := &getter{app: a, flags: f, client: client}
	forRendering := crawl.Config{Client: client.Clone(), Timeout: f.timeout, Retries: &f.retries}
	if f.from != nil {
		if g.archive, err = archive.Open(ctx, f.from...); err != nil {
			return err
		}
		defer g.archive.Close()
		for _, job := range jobs {
			if slices.ContainsFunc(g.archive.Paths(), func(path string) bool { return sameFile(path, job.file) }) {
				return fmt.Errorf("-o %s would replace the archive", job.file)
			}
		}
		a.warnAll(g.archive.Damage())
		f.retries, forRendering.Fetcher = 0, g.archive
	}
	if g.renderer, err = a.newPageRenderer(&f.render, forRendering); err != nil {
		return err
	}
	defer g.renderer.close()
	client.TrustGemini = g.trustOnFirstUse
	g.acceptAnything()
	failed := len(urls) < len(args)
	for _, job := range jobs {
		err := g.get(ctx, job)
		if _, ok := errors.AsType[*fetch.Error](err); ok && ctx.Err() == nil {
			a.warnf("%v%s", err, getHint(job.url, err))
			failed = true
		} else if err != nil {
			return err
		}
	}
	if failed {
		return answerNo(nil)
	}
	return nil
}

func (f *getFlags) check(args []string) error {
	isNumber := func(arg string) bool {
		_, err := strconv.Atoi(arg)
		return err == nil
	}
	switch {
	case len(args) == 0:
		return errors.New("get takes at least one URL")
	case f.retries < 0 || f.timeout < 0:
		return errors.New("--retries and --timeout cannot be negative")
	case f.remoteName && f.output != "":
		return errors.New("give -o or -O, not both; -o FOLDER names the files as -O does")
	case f.resume && !f.remoteName && (f.output == "" || f.output == "-"):
		return errors.New("-C needs a file to go on with: add -o FILE or -O")
	case f.resume && slices.ContainsFunc(args, isNumber):
		return errors.New("-C takes no offset: it goes on where the file ends")
	case f.resume && f.render.isOn():
		return errors.New("-C cannot go on with a page that is rendered")
	case f.resume && f.from != nil:
		return errors.New("-C is for the network; --from reads a file whole")
	case f.message == "-" && len(args) > 1:
		return errors.New("--message - can be read for one URL only")
	}
	return nil
}

func (a *app) getClient(ctx context.Context, f *getFlags, urls []weburl.URL) (*fetch.Client, error) {
	client, err := f.client(urls)
	if err != nil {
		return nil, err
	}
	client.Timeout = f.timeout
	client.NewsServer = f.newsServer
	client.FTPTLS = f.ftpTLS
	switch f.message {
	case "":
	case "-":
		client.Messages = func() (io.ReadCloser, error) { return io.NopCloser(interruptible{ctx, a.stdin}), nil }
	default:
		if info, err := os.Stat(f.message); err != nil {
			return nil, fmt.Errorf("--message: %w", cannotRead(f.message, err))
		} else if info.IsDir() {
			return nil, fmt.Errorf("--message: %s is a folder", f.message)
		}
		client.Messages = func() (io.ReadCloser, error) { return os.Open(f.message) }
	}
	return client, nil
}

// getHint says what the user can do about a failure, or nothing.
func getHint(u weburl.URL, err error) string {
	name := u.Scheme()
	switch {
	case isUntrustedCertificate(err):
		return " (trust it with --cacert FILE, or any with --insecure)"
	case !errors.Is(err, fetch.ErrUnsupported):
		return ""
	case name == "cid" || name == "mid":
		return " (give it with --message FILE)"
	case name == "ldap" || name == "ldaps":
		return " ('wend explain' says what this one means; " + name + "_proxy can name an HTTP gateway)"
	}
	return ""
}
