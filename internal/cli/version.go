package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// packagedVersion is set by the linker in a release; see .goreleaser.yaml.
var packagedVersion string

// moduleVersion is the tag that was built, or a version that names the commit.
// It is "dev" if the build recorded neither, as with -buildvcs=false.
func moduleVersion() string {
	if packagedVersion != "" {
		return packagedVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "dev"
}

func versionText() string {
	return fmt.Sprintf("%s (%s, %s/%s)", moduleVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func clientUserAgent() string {
	release, _, _ := strings.Cut(moduleVersion(), "-")
	return "wend/" + release + " (+https://github.com/wend/wend)"
}
