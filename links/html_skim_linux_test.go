package links

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/wend/wend/weburl"
)

func TestNothingIsReadPastTheEndOfAPage(t *testing.T) {
	size := os.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 2*size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err == nil {
		err = syscall.Mprotect(memory[size:], syscall.PROT_NONE)
	}
	if err != nil {
		t.Fatal(err)
	}
	const link = `<a href="a">b</a>`
	for n := range 4 * blockSize {
		text := strings.Repeat(link, 10) + strings.Repeat("c", n) + link
		page := memory[size-len(text) : size : size]
		copy(page, text)
		d, parseErr := Parse(page, weburl.URL{}, "text/html")
		if len(d.Links) != 11 {
			t.Errorf("%q has %d links", text, len(d.Links))
		}
		err = errors.Join(err, parseErr)
	}
	if err := errors.Join(err, syscall.Munmap(memory)); err != nil {
		t.Fatal(err)
	}
}
