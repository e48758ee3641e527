// Browsers accept a certificate whose serial number is negative.
//go:debug x509negativeserial=1

// Wend retrieves, crawls, checks and maps URLs. Run "wend --help" for its commands.
package main

import (
	"os"

	"github.com/wend/wend/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:]))
}
