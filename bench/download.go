package main

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
)

func (b *bench) download() error {
	root := filepath.Join(b.dir, "files")
	defer os.RemoveAll(root)
	defer b.remove("copy.bin")
	if err := writeRandomFile(filepath.Join(root, "big.bin"), 1e9); err != nil {
		return err
	}
	web, err := b.nginx(root, false)
	if err != nil {
		return err
	}
	defer web.stop()
	archive, err := b.vsftpd(root)
	if err != nil {
		return err
	}
	defer archive.stop()

	header("Protocol", "wend wall", "CPU", "Memory", "curl wall", "CPU", "Memory", "wend / curl")
	for _, each := range [][2]string{{"http", web.address}, {"ftp", archive.address}} {
		url := each[0] + "://" + each[1] + "/big.bin"
		jobs := []job{
			{args: []string{b.wend, "get", url, "-o", "copy.bin"}, fresh: "copy.bin"},
			{args: []string{"curl", "-fsS", url, "-o", "copy.bin"}, fresh: "copy.bin"},
		}
		// A virtual machine's memory is slow when it is first used.
		if _, err := b.compare(1, jobs...); err != nil {
			return err
		}
		costs, err := b.compare(b.runs, jobs...)
		if err != nil {
			return err
		}
		row("%s | %v | %v | %.2f", each[0], costs[0], costs[1], costs[0].wallRatio(costs[1]))
	}
	return nil
}

func writeRandomFile(path string, size int64) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := io.CopyN(f, rand.NewChaCha8([32]byte{}), size); err != nil {
		return err
	}
	return f.Sync() // or writing it out would slow the first runs
}
