package visit

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"

	"github.com/wend/wend/fetch"
	"github.com/wend/wend/internal/archive"
	"github.com/wend/wend/internal/policy"
	"github.com/wend/wend/internal/store"
)

// errorVerdict judges a URL that gave no answer, or not the whole of one.
func errorVerdict(err error) store.Verdict {
	if recorded, ok := errors.AsType[*archive.Failure](err); ok {
		return recorded.Verdict
	}
	v := store.Verdict{State: store.Broken, Cause: store.NoAnswer, Reason: policy.ErrorReason(err)}
	switch {
	case errors.Is(err, fetch.ErrForbiddenAddress):
		v.State, v.Cause = store.Blocked, store.ForbiddenAddress
		v.Reason += " (--allow-private)"
	case errors.Is(err, fetch.ErrProxy), errors.Is(err, fetch.ErrExhausted), errors.Is(err, fetch.ErrRepeat):
		v.State, v.Cause = store.Unverified, store.OwnTrouble
	case errors.Is(err, fetch.ErrIssuerUnavailable):
		v.State = store.Unverified
	case errors.Is(err, fetch.ErrUnsupported):
		v.State, v.Cause = store.Unverified, store.Unsupported
	case errors.Is(err, errNoMemory):
		v.State, v.Cause = store.Unverified, store.NoMemory
	case errors.Is(err, fetch.ErrInvalidURL):
		v.Cause = store.InvalidURL
	}
	return v
}

func isNotArchived(err error) bool { return err != nil && errorVerdict(err).Cause == store.NotArchived }

// isTransient reports whether trying again may help. A timeout is not tried
// again, so that one URL never takes much longer than the timeout.
func isTransient(err error) bool {
	return errors.Is(err, errNoMemory) ||
		!errors.Is(err, fetch.ErrTimeout) && (errors.Is(err, fetch.ErrUnreachable) || errors.Is(err, fetch.ErrTruncated))
}

// isSilence reports whether an error is what a dead host or network would cause.
func isSilence(err error) bool {
	return (errors.Is(err, fetch.ErrUnreachable) || errors.Is(err, fetch.ErrTimeout) || errors.Is(err, fetch.ErrTruncated)) &&
		!errors.Is(err, fetch.ErrProxy) && !errors.Is(err, fetch.ErrExhausted)
}

// isDialFailure reports whether an error is known to have come before any connection.
func isDialFailure(err error) bool {
	_, unknownName := errors.AsType[*net.DNSError](err)
	op, ok := errors.AsType[*net.OpError](err)
	return unknownName || ok && op.Op == "dial"
}

// botWalls are what sites answer a robot with where they would serve a browser,
// besides denying it. LinkedIn has made up the last.
var botWalls = []int{
	http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusPreconditionFailed, http.StatusTeapot, 999,
}

// refusalVerdict judges a server's last refusal. Only a host of the crawl's own
// is believed when it turns a robot away.
func refusalVerdict(resp *fetch.Response, ownHost bool) store.Verdict {
	v := store.Verdict{State: store.Broken, Cause: refusalCause(resp.Status), Reason: policy.ResponseReason(resp)}
	switch {
	case resp.Code == http.StatusProxyAuthRequired, resp.Code == http.StatusNetworkAuthenticationRequired:
		v.State, v.Cause = store.Unverified, store.OwnTrouble
	case resp.Status == fetch.Busy && resp.RetryAfter > MaxWait:
		v.State = store.Unverified
		v.Reason += fmt.Sprintf(", with a Retry-After over %v", MaxWait)
	case resp.Status == fetch.Busy && (resp.Code != http.StatusServiceUnavailable || resp.RetryAfter > 0 || !ownHost),
		!ownHost && (resp.Status == fetch.Denied || slices.Contains(botWalls, resp.Code)):
		v.State = store.Unverified
	}
	return v
}

func refusalCause(status fetch.Status) store.Cause {
	switch status {
	case fetch.NotFound:
		return store.Missing
	case fetch.Denied:
		return store.Denied
	case fetch.Busy:
		return store.Busy
	case fetch.Failed:
		return store.ServerFailed
	}
	return store.Refused
}
