package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"time"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/cli/console"
	"github.com/wend/wend/scheme"
	"github.com/wend/wend/weburl"
)

// errHasGateway means that a terminal service is to be retrieved like a document.
var errHasGateway = errors.New("the URL has a gateway")

// terminalService returns the terminal service that a URL names, itself or as
// a Gopher item.
func terminalService(u weburl.URL) (weburl.URL, bool) {
	if item, err := scheme.ReadGopher(u); err == nil && (item.Type == '8' || item.Type == 'T') {
		return item.Equivalent()
	}
	_, err := scheme.ReadTerminal(u)
	return u, err == nil
}

// runTerminal holds a session with a terminal service on the standard streams.
func (g *getter) runTerminal(ctx context.Context, u weburl.URL, file string) error {
	if file != "" {
		return fmt.Errorf("%s is a session, not a file: to keep what it prints, redirect the output", u.Redacted())
	}
	service, err := scheme.ReadTerminal(u)
	if err != nil {
		return err
	}
	if service.Scheme == "tn3270" {
		err = g.run3270Emulator(ctx, service)
	} else {
		err = g.runSession(ctx, u, service)
	}
	if _, ok := errors.AsType[*fetch.Error](err); ok || err == nil {
		return err
	}
	return &fetch.Error{URL: u, Err: err}
}

func (g *getter) runSession(ctx context.Context, u weburl.URL, service scheme.Terminal) error {
	client := &fetch.Client{Timeout: g.flags.timeout}
	run := console.Telnet
	if service.Scheme == "rlogin" {
		client.Dial = console.DialReserved
		run = func(ctx context.Context, conn net.Conn, user console.User) error {
			return console.Rlogin(ctx, conn, user, service.User)
		}
	}
	conn, err := client.Connect(ctx, u)
	if errors.Is(err, fetch.ErrUnsupported) {
		return errHasGateway
	} else if err != nil {
		return err
	}
	defer conn.Close()
	if isTerminal(g.stdin) {
		g.notef("connected to %s; Ctrl-] hangs up", u.Host())
	}
	g.hintLogin(service)
	return run(ctx, conn, console.User{In: g.stdin, Out: g.stdout, IdleTimeout: g.flags.timeout})
}

func (g *getter) hintLogin(service scheme.Terminal) {
	switch {
	case service.Password != "":
		g.notef("log in as %s, with the password in the URL", service.User)
	case service.User != "":
		g.notef("log in as %s", service.User)
	}
}

// plainHost matches the hosts that an emulator cannot take for anything else,
// such as an option.
var plainHost = regexp.MustCompile(`^(\w[\w.-]*|\[[\da-f:.]+\])$`)

func (g *getter) run3270Emulator(ctx context.Context, service scheme.Terminal) error {
	if hasGateway("tn3270") {
		return errHasGateway
	}
	if !plainHost.MatchString(service.Host) {
		return fmt.Errorf("%q is not a host name", service.Host)
	}
	for _, name := range []string{"c3270", "x3270", "wc3270"} {
		program, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		g.hintLogin(service)
		cmd := exec.CommandContext(ctx, program, fmt.Sprintf("%s:%d", service.Host, service.Port))
		cmd.Stdin, cmd.Stdout, cmd.Stderr = g.stdin, g.stdout, g.stderr
		// Asked to end, the emulator puts the terminal back as it was.
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
		cmd.WaitDelay = time.Second
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}
	return errors.New("this needs a 3270 emulator: install c3270 or x3270 ('apt install c3270', 'brew install x3270')")
}
