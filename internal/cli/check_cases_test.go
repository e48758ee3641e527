package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/textproto"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wend/wend/internal/check"
	"github.com/wend/wend/internal/testkit/testservers"
)

// A siteCase is a small site on which other link checkers have gone wrong.
type siteCase struct {
	Name, Why, Start string
	Routes           map[string]caseReply // by request target, byte for byte
	MustRequest      []string             `json:"must_request"`
	MustNotRequest   []string             `json:"must_not_request"`
	Broken           []string

	mu        sync.Mutex
	requested map[string]int
}

type caseReply struct {
	Status         int
	Headers        map[string]string
	Body           string
	BinaryBody     []byte      `json:"body_base64"`
	First          []caseReply // given before this one
	HeadStatus     int         `json:"head_status"`
	RequiresCookie string      `json:"requires_cookie"`
}

// serve speaks HTTP itself, since net/http refuses some of the targets.
func (c *siteCase) serve(conn net.Conn) {
	in := textproto.NewReader(bufio.NewReader(conn))
	origin := strings.NewReplacer("{origin}", "http://"+conn.LocalAddr().String())
	for {
		line, err := in.ReadLine()
		if err != nil {
			return
		}
		header, _ := in.ReadMIMEHeader()
		method, target, _ := strings.Cut(strings.TrimSuffix(line, " HTTP/1.1"), " ")
		reply := c.reply(method, target, header.Get("Cookie"))
		body := origin.Replace(reply.Body) + string(reply.BinaryBody)
		head := fmt.Sprintf("HTTP/1.1 %d %s\r\nContent-Length: %d\r\n", reply.Status, http.StatusText(reply.Status), len(body))
		for name, value := range reply.Headers {
			head += name + ": " + origin.Replace(value) + "\r\n"
		}
		if method == http.MethodHead {
			body = ""
		}
		testservers.Say(conn, head+"\r\n"+body)
	}
}

func (c *siteCase) reply(method, target, cookies string) caseReply {
	c.mu.Lock()
	defer c.mu.Unlock()
	earlier := c.requested[target]
	c.requested[target]++
	switch route, found := c.Routes[target]; {
	case !found:
		return caseReply{Status: http.StatusNotFound}
	case earlier < len(route.First):
		return route.First[earlier]
	case route.RequiresCookie != "" && !slices.Contains(strings.Split(cookies, "; "), route.RequiresCookie):
		return caseReply{Status: http.StatusForbidden}
	case method == http.MethodHead && route.HeadStatus != 0:
		return caseReply{Status: route.HeadStatus}
	default:
		return route
	}
}

// runInProcess runs a command, and returns its output and exit status.
func runInProcess(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, messages strings.Builder
	a := &app{stdout: &out, stderr: &messages}
	status = a.run(t.Context(), args...)
	return out.String(), messages.String(), status
}

func checkAsJSON(t *testing.T, args ...string) (result check.Result, status int) {
	t.Helper()
	stdout, stderr, status := runInProcess(t, append([]string{"check", "--format", "json"}, args...)...)
	if err := json.Unmarshal([]byte(stdout), &result); err != nil {
		t.Fatalf("%v: %s", err, stderr)
	}
	return result, status
}

func TestSiteCases(t *testing.T) {
	content, err := os.ReadFile("testdata/site_cases.json")
	var cases []*siteCase
	if err == nil {
		err = json.Unmarshal(content, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			t.Log(c.Why)
			c.requested = map[string]int{}
			origin := "http://" + testservers.Mock(t, c.serve)
			result, status := checkAsJSON(t, "--external", "skip", origin+c.Start)
			var broken []string
			for _, p := range result.Problems {
				if p.Verdict == check.Broken {
					broken = append(broken, strings.TrimPrefix(p.URL, origin))
				}
			}
			slices.Sort(c.Broken)
			if !slices.Equal(broken, c.Broken) || len(broken) > 0 && status != exitNo {
				t.Errorf("broken are %q with status %d, want %q", broken, status, c.Broken)
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			for _, target := range slices.Concat(c.MustRequest, c.MustNotRequest) {
				if n := c.requested[target]; n > 0 != slices.Contains(c.MustRequest, target) {
					t.Errorf("%s was requested %d times", target, n)
				}
			}
		})
	}
}
