package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wend/wend/internal/cli/urllist"
	"github.com/wend/wend/internal/explain/urlpart"
)

type urlFlags struct {
	files, set, addParams, dropParams []string
	base, get                         string
	sortParams, normalize, strict     bool
	json, showPasswords, quiet        bool
	equal, fromGopher                 bool
}

func (a *app) urlCommand() *cobra.Command {
	var f urlFlags
	cmd := &cobra.Command{
		Use:   "url [URL...]",
		Short: "Parse, resolve, edit and print URLs",
		Long: `Parse each URL as a browser does, edit it, and print it on a line of its own.
Nothing is retrieved, and a missing scheme is never guessed.

URLs come from the arguments and then from -f, one a line. A bad one is reported
with its line number, and the rest go on. With no URL, --set builds one from parts.

These parts can be named in --get and --set:

  scheme user password host port path query fragment    as written in a URL
  SCHEME.FIELD, such as gopher.selector or ftp.file     as plain text
  SCHEME.FIELD.NAME, such as mailto.headers.subject     as plain text

--get also knows {input}, {url}, {normalized}, {origin} and {param.NAME}, and
{host:decoded}, {path:decoded} and so on. --json shows the fields that a URL has.

The steps are always in this order: --base, --set, --drop-param, --add-param,
--sort-params, --normalize.

The exit status is 1 if any URL is invalid, or if --equal finds a difference.`,
		Example: `  wend url --base https://example.org/docs/guide/ ../api '#top'
  wend url --get '{host} {gopher.selector}' gopher://example.org/0/about.txt
  wend url --drop-param 'utm_*' --sort-params --normalize -f urls.txt
  wend url --set scheme=mailto --set mailto.to=ann@example.org --set 'mailto.body=Hello, Ann'
  wend url --equal gopher://example.org gopher://EXAMPLE.org:70/1
  wend url --from-gopher -f menu.txt`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("get") && !strings.Contains(f.get, "{") {
				return fmt.Errorf("--get %q names no part: put names in braces, as in '{host}'", f.get)
			}
			return a.runURL(cmd.Context(), &f, args)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&f.files, "file", "f", nil, "read URLs from `FILE`, one a line (- is standard input)")
	flags.BoolVar(&f.fromGopher, "from-gopher", false, "read gopher menu lines or Type=/Path=/Host=/Port= blocks, not URLs")
	flags.StringVar(&f.base, "base", "", "resolve relative URLs against `URL`")
	flags.StringArrayVar(&f.set, "set", nil, "set `PART=VALUE`; an empty value removes the part")
	flags.StringArrayVar(&f.dropParams, "drop-param", nil, "drop the query parameters called `NAME`, in which * is any text")
	flags.StringArrayVar(&f.addParams, "add-param", nil, "add the query parameter `NAME=VALUE`, given as plain text")
	flags.BoolVar(&f.sortParams, "sort-params", false, "sort the query parameters by name")
	flags.BoolVar(&f.normalize, "normalize", false, "use the one spelling that each resource has")
	flags.StringVar(&f.get, "get", "", "print `TEMPLATE`, with parts in braces: '{host}\\t{path}'")
	flags.BoolVar(&f.json, "json", false, "print a line of JSON for each URL, valid or not")
	flags.BoolVar(&f.showPasswords, "show-passwords", false, "do not mask passwords in --json")
	flags.BoolVar(&f.equal, "equal", false, "say whether two URLs name the same resource")
	flags.BoolVar(&f.strict, "strict", false, "treat a warning as an error")
	flags.BoolVarP(&f.quiet, "quiet", "q", false, "print no warnings")
	markRivals(flags, "get", "json")
	return cmd
}

// A urlRun is one run of the command.
type urlRun struct {
	*app
	flags    *urlFlags
	editor   *urlEditor
	template urlpart.Template
	out      *bufio.Writer
	line     []byte // reused for each line of output
	failed   bool
}

func (a *app) runURL(ctx context.Context, f *urlFlags, args []string) (err error) {
	r := &urlRun{app: a, flags: f, out: bufio.NewWriterSize(a.stdout, 64<<10)}
	if r.editor, err = newURLEditor(f); err != nil {
		return err
	}
	if r.template, err = urlpart.ParseTemplate(f.get); err != nil {
		return fmt.Errorf("--get: %w", err)
	}
	files := f.files
	if slices.Equal(args, []string{"-"}) || f.fromGopher && len(args)+len(files) == 0 {
		args, files = nil, append(files, "-")
	}
	switch {
	case f.get != "" && (f.json || f.equal):
		return errors.New("--get cannot be combined with --json or --equal")
	case f.equal && (len(args) != 2 || len(files) > 0 || f.fromGopher):
		return errors.New("--equal takes two URLs as arguments")
	case f.equal:
		err = r.compare(args[0], args[1])
	case len(args)+len(files) > 0:
		err = r.readAll(ctx, args, files)
	case r.editor.edit.HasScheme():
		err = r.print("", r.editor.build())
	default:
		return errors.New("url takes URLs, -f FILE (-f - for standard input), or --set scheme=... to build one (see 'wend url --help')")
	}
	if flushErr := r.out.Flush(); err == nil {
		err = flushErr
	}
	if err == nil && r.failed {
		return answerNo(nil)
	}
	return err
}

func (r *urlRun) readAll(ctx context.Context, args, files []string) error {
	for _, arg := range args {
		var err error
		if r.flags.fromGopher {
			err = r.printAll("", urllist.GopherItems(strings.NewReader(arg), r.editor.base))
		} else {
			err = r.print("", r.editor.process(urllist.Argument(arg)))
		}
		if err != nil {
			return err
		}
	}
	for _, name := range files {
		if err := r.readFile(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

func (r *urlRun) readFile(ctx context.Context, name string) error {
	source := r.stdin
	if name == "-" {
		name = standardInput
	} else {
		file, err := os.Open(name)
		if err != nil {
			return cannotRead(name, err)
		}
		defer file.Close()
		source = file
	}
	source = filterInput{interruptible{ctx, source}, r.out}
	if r.flags.fromGopher {
		return r.printAll(name, urllist.GopherItems(source, r.editor.base))
	}
	return r.printAll(name, urllist.URLs(source))
}

func (r *urlRun) printAll(file string, entries iter.Seq2[urllist.Entry, error]) error {
	empty := true
	for entry, err := range entries {
		empty = false
		if err == nil {
			err = r.print(file, r.editor.process(entry))
		}
		if err != nil {
			return err
		}
	}
	if empty && file != "" && file != standardInput && !r.flags.quiet {
		r.warnf("warning: %s is empty", file)
	}
	return nil
}

// A filterInput flushes a filter's output before each read, so that a line is
// answered as soon as it arrives.
type filterInput struct {
	source io.Reader
	out    *bufio.Writer
}

func (f filterInput) Read(p []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.source.Read(p)
}
