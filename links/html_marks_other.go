//go:build !amd64 || purego

package links

// Without vector instructions, marking a page would cost what skimming it saves.
func canMark() bool { return false }

func markBlocks([]byte, *bitmap, *bitmap, *bitmap) { panic("links: marks need vector instructions") }
