//go:build !purego

package links

import "golang.org/x/sys/cpu"

func canMark() bool { return cpu.X86.HasAVX2 }

// markBlocks fills the bitmaps for a window that is made of whole blocks.
//
//go:noescape
func markBlocks(window []byte, opens, quotes, stops *bitmap)
