package main

import (
	"bufio"
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"time"
)

// A syntheticSite has pages /0, /1 and so on, spread over loopback addresses. It
// speaks just enough HTTP, so that it leaves the processors to the crawler.
type syntheticSite struct {
	pages, hosts int
	latency      time.Duration

	origins   []string
	listeners []net.Listener
	serving   sync.WaitGroup
}

const linksPerPage = 25

func (s *syntheticSite) start() error {
	for host := range s.hosts {
		l, err := net.Listen("tcp", fmt.Sprintf("127.0.1.%d:0", host+1))
		if err != nil {
			s.stop()
			return err
		}
		s.listeners = append(s.listeners, l)
		s.origins = append(s.origins, "http://"+l.Addr().String())
		s.serving.Go(func() {
			for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
				s.serving.Go(func() { s.answer(conn) })
			}
		})
	}
	return nil
}

func (s *syntheticSite) stop() {
	for _, l := range s.listeners {
		l.Close()
	}
	s.serving.Wait()
}

func (s *syntheticSite) startURL() string { return s.origins[0] + "/0" }

func (s *syntheticSite) answer(conn net.Conn) {
	defer conn.Close()
	requests := bufio.NewReader(conn)
	var page, reply []byte
	for {
		line, err := requests.ReadSlice('\n')
		target, _, _ := bytes.Cut(bytes.TrimPrefix(line, []byte("GET /")), []byte(" "))
		n, notPage := strconv.Atoi(string(target))
		for err == nil && len(line) > len("\r\n") {
			line, err = requests.ReadSlice('\n')
		}
		if err != nil {
			return
		}
		status := "404 Not Found"
		page = page[:0]
		if notPage == nil {
			status = "200 OK"
			page = s.appendPage(page, n)
		}
		time.Sleep(s.latency)
		reply = fmt.Appendf(reply[:0], "HTTP/1.1 %s\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n%s", status, len(page), page)
		if _, err := conn.Write(reply); err != nil {
			return
		}
	}
}

// appendPage links to ten children, which makes every page reachable, to ten
// near neighbours, and to any pages for the rest.
func (s *syntheticSite) appendPage(page []byte, n int) []byte {
	page = fmt.Appendf(page, "<!doctype html><title>Page %d</title>\n", n)
	random := rand.NewPCG(uint64(n), 1)
	for i := range linksPerPage {
		to := 10*n + i + 1
		switch {
		case i >= 20:
			to = int(random.Uint64() >> 1)
		case i >= 10 || to >= s.pages:
			to = n + int(random.Uint64()%200)
		}
		to %= s.pages
		page = append(append(page, `<a href="`...), s.origins[to%s.hosts]...)
		page = append(strconv.AppendInt(append(page, '/'), int64(to), 10), "\">another page</a>\n"...)
	}
	return page
}
