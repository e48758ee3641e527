// Package cli is the wend command: flags, progress, printing and exit statuses.
// Each command has a file of its own.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/weburl"
)

// Exit statuses. Scripts rely on them.
const (
	exitDone        = 0
	exitNo          = 1
	exitTrouble     = 2
	exitInterrupted = 130
)

// app is what every command runs against. Results go to stdout, and progress
// and messages to stderr.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
}

// Main runs the command that args name and returns its exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// After the first signal, a second one ends the process at once.
	context.AfterFunc(ctx, stop)
	// A closing terminal may hang up twice, so that signal stays caught. Under
	// nohup it stays ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		var stopHangups context.CancelFunc
		ctx, stopHangups = signal.NotifyContext(ctx, syscall.SIGHUP)
		defer stopHangups()
	}

	tuneGC()
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	return a.run(ctx, args...)
}

func (a *app) run(ctx context.Context, args ...string) int {
	root := a.rootCommand()
	root.SetArgs(args)
	refuseUnknownHelp(root)
	return a.exitStatus(ctx, root.ExecuteContext(ctx), args)
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "wend",
		Short: "Retrieve, crawl, check and map URLs of any scheme",
		Long: `Wend understands URLs of every scheme, retrieves them over whatever protocol
they name, crawls from them into a link graph that survives any crash, finds the
broken links, and draws the site as a map.

Results go to standard output, and progress and messages to standard error. The
exit status is 0 when the job is done, 1 when the answer is no (a broken link, an
invalid URL, a failed retrieval), 2 when wend could not do the job, and 130 when
it was interrupted.`,
		Example: `  wend check https://example.org/docs/
  wend fix --offline --write .
  wend map https://example.org/docs/ --open
  wend crawl example.org && wend report example.org.db audit
  wend get gopher://example.org/
  wend explain 'ftp://example.org/pub/notes;type=a'`,
		Version:       versionText(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetUsageFunc(writeUsage)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w (see '%s --help')", withOtherFlag(cmd.Flags(), err), cmd.CommandPath())
	})
	root.AddCommand(
		a.crawlCommand(), a.checkCommand(), a.fixCommand(), a.mapCommand(),
		a.reportCommand(), a.exportCommand(), a.diffCommand(),
		a.linksCommand(), a.getCommand(), a.urlCommand(), a.explainCommand(),
	)
	for _, cmd := range root.Commands() {
		acceptSeconds(cmd)
	}
	addConfig(root)
	return root
}

// refuseUnknownHelp makes "wend help NONSENSE" fail as "wend NONSENSE" does.
func refuseUnknownHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		_, _, err := root.Find(args)
		return err
	}
}

// Commands returns the tree of commands, for programs that document it.
func Commands() *cobra.Command { return new(app).rootCommand() }

// A statusError ends a command with a status other than exitTrouble's default.
// With a nil cause it prints nothing: the command has said why already.
type statusError struct {
	status int
	cause  error
}

func (e *statusError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit status %d", e.status)
	}
	return e.cause.Error()
}

func (e *statusError) Unwrap() error { return e.cause }

// answerNo reports that the command did its job and the answer is no. The
// cause may be nil.
func answerNo(cause error) error { return &statusError{exitNo, cause} }

func (a *app) exitStatus(ctx context.Context, err error, args []string) int {
	if err == nil {
		return exitDone
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	status := exitTrouble
	if e, ok := errors.AsType[*statusError](err); ok {
		status, err = e.status, e.cause
	}
	if err != nil {
		message := strings.TrimSpace(err.Error())
		for _, arg := range args { // cobra quotes a misplaced argument whole
			message = strings.ReplaceAll(message, arg, weburl.Redact(arg))
		}
		a.warnf("%s", message)
	}
	return status
}

// warnf prints a message on standard error, with control characters escaped.
func (a *app) warnf(format string, args ...any) {
	fmt.Fprintf(a.stderr, "wend: %s\n", safetext.Lines(fmt.Sprintf(format, args...)))
}
