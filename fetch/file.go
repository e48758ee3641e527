package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"syscall"

	"github.com/wend/wend/internal/format"
	"github.com/wend/wend/internal/text/safetext"
	"github.com/wend/wend/weburl"
)

func (c *Client) sendFile(ctx context.Context, req Request) (*Response, error) {
	path, err := req.URL.FilePath()
	if err != nil {
		return nil, &reason{ErrInvalidURL, "not a path on this machine", err}
	}
	// Opening a pipe can block, and opening a device can act on it, so look first.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fileRefusal(err)
	case info.IsDir():
		return listDirectory(path, req)
	case !info.Mode().IsRegular():
		return &Response{Status: Refused, Message: "not a regular file"}, nil
	}
	resp := &Response{
		Status:       OK,
		MediaType:    format.ByName(path),
		Size:         info.Size(),
		ETag:         fmt.Sprintf(`"%x-%x"`, info.ModTime().UnixNano(), info.Size()),
		LastModified: info.ModTime().UTC().Format(http.TimeFormat),
	}
	if req.Offset == 0 && req.ETag == resp.ETag {
		resp.Status = NotModified
		resp.Size = 0
		return resp, nil
	}
	if req.Head {
		return resp, nil
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return fileRefusal(err)
	}
	if req.Offset > 0 && req.Offset <= resp.Size && (req.ETag == "" || req.ETag == resp.ETag) {
		if _, err := file.Seek(req.Offset, io.SeekStart); err == nil {
			resp.Offset, resp.Size = req.Offset, resp.Size-req.Offset
		}
	}
	resp.Body = readCloser{contextReader{ctx, file}, file}
	return resp, nil
}

func fileRefusal(err error) (*Response, error) {
	if shortageIn(err) != nil {
		return nil, &reason{ErrUnreachable, shortText(err), err}
	}
	resp := &Response{Status: Refused, Message: shortText(err)}
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR), errors.Is(err, syscall.ENAMETOOLONG):
		resp.Status = NotFound
		resp.Message = "no such file"
	case errors.Is(err, fs.ErrPermission):
		resp.Status = Denied
	case errors.Is(err, syscall.EIO):
		resp.Status = Failed
	}
	return resp, nil
}

// listDirectory gives absolute URLs, which are right whether or not the
// directory's own ends in a slash.
func listDirectory(dir string, req Request) (*Response, error) {
	if req.Head {
		return &Response{Status: OK, MediaType: format.Listing, Size: -1}, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return fileRefusal(err)
	}
	var listing bytes.Buffer
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		label := safetext.Line(entry.Name())
		if entry.IsDir() || entry.Type() == fs.ModeSymlink && isDirectory(path) {
			path += string(filepath.Separator)
			label += "/"
		}
		u, err := weburl.FromFilePath(path)
		if err != nil {
			return nil, &reason{ErrInvalidURL, "a file's name has no URL", err}
		}
		fmt.Fprintf(&listing, "%s\t%s\n", u, label)
	}
	return inMemory(req, format.Listing, "utf-8", listing.Bytes()), nil
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// inMemory answers a request with content that is already in memory.
func inMemory(req Request, mediaType, charset string, content []byte) *Response {
	resp := &Response{Status: OK, MediaType: mediaType, Charset: charset, Size: int64(len(content))}
	if !req.Head {
		resp.Body = io.NopCloser(bytes.NewReader(content))
	}
	return resp
}

// A contextReader stops reading when its context ends.
type contextReader struct {
	ctx context.Context
	r   io.Reader
}

func (c contextReader) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
