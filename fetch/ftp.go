package fetch

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime"
	"slices"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/wire"
	"github.com/wend/wend/internal/wire/ftp"
	"github.com/wend/wend/scheme"
)

func (c *Client) sendFTP(ctx context.Context, req Request, v scheme.FTP) (*Response, error) {
	user, password, _ := c.login(req.URL)
	user = cmp.Or(user, "anonymous")
	if password == "" && (user == "anonymous" || user == "ftp") {
		password = "wend@"
	}
	if err := wire.CheckFields(append([]string{user, password, v.File}, v.Directories...)...); err != nil {
		return nil, err
	}
	security := ftp.Clear
	if v.Secure {
		security = ftp.Implicit
	} else if c.FTPTLS {
		security = ftp.Explicit
	}
	way := route{hostname: v.Host, port: v.Port, secure: security != ftp.Clear, login: sessionLogin{"ftp", user, password}}
	if req.plan.explicitTLS {
		security = ftp.Explicit
	}
	d := sessionRequest[*ftpSession]{
		way:   way,
		login: func(conn net.Conn) (*ftpSession, error) { return c.loginFTP(ctx, conn, way, security) },
		send: func(s *ftpSession) (*Response, error) {
			s.ctx = ctx
			return s.get(req, v)
		},
		endsSession: func(r *wire.Refusal) bool { return r.Code == 421 || demandsTLS(r) },
	}
	resp, err := d.run(ctx, c, req)
	if wantsExplicitTLS(security, err) {
		req.plan.explicitTLS = true
		return nil, &repeatError{"the server wants AUTH TLS", req.plan}
	}
	return refusalToResponse(ftpStatus)(resp, err)
}

// wantsExplicitTLS reports whether AUTH TLS may work where another way has
// failed. People write ftps for it too, and some servers insist on it.
func wantsExplicitTLS(tried ftp.Security, err error) bool {
	if r := wire.Refused(err); r != nil {
		return tried == ftp.Clear && demandsTLS(r)
	}
	return tried == ftp.Implicit && isA[tls.RecordHeaderError](err)
}

func demandsTLS(r *wire.Refusal) bool {
	switch r.Code {
	case 521, 522, 534:
		return true
	case 421, 530:
		return textContains(r, "tls", "ssl", "encryption", "cleartext")
	}
	return r.Code == 550 && textContains(r, "tls required")
}

func ftpStatus(r *wire.Refusal) Status {
	switch {
	case r.Code == 421, r.Code == 530 && textContains(r, "too many", "maximum number"):
		return Busy
	case r.Code == 530, r.Code == 532, r.Code == 332, r.Code == 550 && textContains(r, "denied", "not enough privileges"):
		return Denied
	case r.Code == 550, r.Code == 450 && textContains(r, "no such"):
		return NotFound
	case r.Code/100 == 4:
		return Failed
	}
	return Refused
}

func isFTPNotFound(err error) bool {
	r := wire.Refused(err)
	return r != nil && ftpStatus(r) == NotFound
}

// get tries a name such as "notes!text" as it stands before it takes the
// suffix for a mode.
func (s *ftpSession) get(req Request, v scheme.FTP) (*Response, error) {
	if v.Literal != "" {
		literal := v
		literal.File = v.Literal
		literal.Mode = scheme.FTPUnspecified
		resp, err := s.getNamed(req, literal)
		if !isFTPNotFound(err) {
			return resp, err
		}
	}
	return s.getNamed(req, v)
}

func (s *ftpSession) getNamed(req Request, v scheme.FTP) (*Response, error) {
	if v.File == "" {
		return s.getDirectory(req, v)
	}
	if err := s.control.Enter(v.Directories); err != nil {
		return s.getPastClosedDirectory(req, v, err)
	}
	directory := asDirectory(v)
	if v.Mode == scheme.FTPDirectory {
		resp, err := s.getDirectory(req, directory)
		if isFTPNotFound(err) {
			return s.getMatches(v.File, err)
		}
		return resp, err
	}
	resp, err := s.getFile(req, v)
	// Servers refuse a directory just as they do a missing file.
	if r := wire.Refused(err); r != nil && r.Code == 550 {
		if enterErr := s.control.Enter(directory.Directories); enterErr == nil {
			directory.Mode = scheme.FTPUnspecified
			return redirectTo(directory, "a directory")
		} else if wire.Refused(enterErr) == nil {
			return nil, enterErr
		}
	}
	return resp, err
}

// getPastClosedDirectory asks by its path for something whose directory could not
// be entered. If the server refuses that too, the first refusal stands.
func (s *ftpSession) getPastClosedDirectory(req Request, v scheme.FTP, refusal error) (*Response, error) {
	if !ftp.IsClosedDirectory(refusal) {
		return nil, refusal
	}
	directory := asDirectory(v)
	if v.Mode != scheme.FTPDirectory {
		v.File = s.control.PathTo(directory.Directories)
		if resp, err := s.getFile(req, v); wire.Refused(err) == nil {
			return resp, err
		}
	}
	switch err := s.control.Enter(directory.Directories); {
	case wire.Refused(err) != nil:
		return nil, refusal
	case err != nil:
		return nil, err
	case v.Mode == scheme.FTPDirectory:
		return s.getDirectory(req, directory)
	}
	directory.Mode = scheme.FTPUnspecified
	return redirectTo(directory, "a directory")
}

// asDirectory takes the last name in a path for a directory's.
func asDirectory(v scheme.FTP) scheme.FTP {
	v.Directories = append(slices.Clip(v.Directories), v.File)
	v.File = ""
	return v
}

func (s *ftpSession) getDirectory(req Request, v scheme.FTP) (*Response, error) {
	direct, err := s.control.EnterUnlessLoop(v.Directories)
	switch {
	case err != nil:
		return nil, err
	case len(direct) < len(v.Directories):
		v.Directories = direct
		return redirectTo(v, "symbolic link loop")
	case req.Head:
		return &Response{Status: OK, MediaType: format.FTPListing, Size: -1}, nil
	}
	var transfer *ftp.Transfer
	if v.Mode == scheme.FTPDirectory {
		transfer, err = s.control.Names("")
	} else {
		transfer, err = s.control.List()
	}
	// The directory is there, and some servers have no other way to say that it is empty.
	if r := wire.Refused(err); r != nil && textContains(r, "no files") {
		return inMemory(req, format.FTPListing, "", nil), nil
	}
	if err != nil {
		return nil, err
	}
	return &Response{Status: OK, MediaType: format.FTPListing, Size: -1, Body: withLocalLineEnds(ftpBody{transfer, s})}, nil
}

// getMatches lists the names that match a pattern, or returns ifNone. They are
// plain text, since they are not relative to the URL as a listing's are.
func (s *ftpSession) getMatches(pattern string, ifNone error) (*Response, error) {
	transfer, err := s.control.Names(pattern)
	if err != nil {
		return nil, err
	}
	body := withLocalLineEnds(ftpBody{transfer, s})
	names := bufio.NewReader(body)
	if _, err := names.Peek(1); err != nil {
		body.Close()
		if errors.Is(err, io.EOF) {
			err = ifNone
		}
		return nil, err
	}
	return &Response{Status: OK, MediaType: "text/plain", Size: -1, Body: readCloser{names, body}}, nil
}

func (s *ftpSession) getFile(req Request, v scheme.FTP) (*Response, error) {
	resp, err := s.describeFile(v)
	switch {
	case err != nil:
		return nil, err
	case req.Offset == 0 && sameVersion(req, resp):
		resp.Status = NotModified
		resp.Size = 0
		return resp, nil
	case req.Head && resp.Size >= 0:
		return resp, nil
	}
	size := resp.Size
	offset := req.Offset
	changed := req.ETag+req.LastModified != "" && !sameVersion(req, resp) || size >= 0 && offset > size
	if changed || v.Mode == scheme.FTPText {
		offset = 0
	}
	if offset > 0 && offset == size {
		resp.Offset, resp.Size = size, 0 // The caller has the whole file already.
		return resp, nil
	}
	transfer, err := s.control.Retrieve(v.File, offset, size)
	if err != nil {
		return nil, err
	}
	resp.Offset = transfer.Offset
	resp.Body = ftpBody{transfer, s}
	if size >= 0 {
		resp.Size -= resp.Offset
	}
	if v.Mode == scheme.FTPText {
		resp.MediaType = cmp.Or(resp.MediaType, "text/plain")
		resp.Body = withLocalLineEnds(resp.Body)
	}
	return resp, nil
}

// describeFile sets the mode, and learns what the server tells without a transfer.
func (s *ftpSession) describeFile(v scheme.FTP) (*Response, error) {
	mode := ftp.Binary
	switch v.Mode {
	case scheme.FTPText:
		mode = ftp.Text
	case scheme.FTPTenex:
		mode = ftp.Tenex
	}
	err := s.control.SetMode(mode)
	resp := &Response{Status: OK, MediaType: format.ByName(v.File), Size: -1}
	if err == nil && mode != ftp.Text { // Converting line ends changes a text's size.
		resp.Size, err = s.control.Size(v.File)
	}
	if err != nil || resp.Size < 0 {
		return resp, err
	}
	modified, err := s.control.Modified(v.File)
	if !modified.IsZero() {
		resp.ETag = fmt.Sprintf(`"%x-%x"`, modified.Unix(), resp.Size)
		resp.LastModified = modified.Format(http.TimeFormat)
	}
	return resp, err
}

// sameVersion reports whether the request has a validator that still holds.
func sameVersion(req Request, resp *Response) bool {
	if req.ETag != "" {
		return req.ETag == resp.ETag
	}
	return req.LastModified != "" && req.LastModified == resp.LastModified
}

// withLocalLineEnds converts text from the network's CRLF.
func withLocalLineEnds(text io.ReadCloser) io.ReadCloser {
	if runtime.GOOS == "windows" {
		return text
	}
	return readCloser{wire.LineFeeds(text), text}
}
