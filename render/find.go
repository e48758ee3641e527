package render

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/wend/wend/internal/rendering"
)

// Find returns the path of a browser, given its path or its name on the PATH. Given
// "", it looks in the usual places, and prefers a headless shell, which is lighter.
func Find(name string) (string, error) {
	if name != "" {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", fmt.Errorf("%w: the browser %s cannot be run: %w. %s", rendering.ErrUnavailable, name, cmp.Or(errors.Unwrap(err), err), installAdvice())
		}
		return path, nil
	}
	for _, candidate := range candidates() {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: no Chromium, Chrome or Edge was found. %s", rendering.ErrUnavailable, installAdvice())
}

func candidates() []string {
	names := []string{
		"chromium-headless-shell", "chrome-headless-shell", "headless-shell", "headless_shell",
		"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge", "microsoft-edge-stable", "msedge",
	}
	switch runtime.GOOS {
	case "darwin":
		for _, folder := range []string{"/Applications", filepath.Join(os.Getenv("HOME"), "Applications")} {
			for _, app := range []string{"Chromium", "Google Chrome", "Microsoft Edge"} {
				names = append(names, filepath.Join(folder, app+".app", "Contents", "MacOS", app))
			}
		}
	case "windows":
		for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
			for _, app := range []string{`Chromium\Application\chrome.exe`, `Google\Chrome\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
				names = append(names, os.Getenv(variable)+`\`+app)
			}
		}
	}
	return names
}

func installAdvice() string {
	command := "apt install chromium-headless-shell"
	switch runtime.GOOS {
	case "darwin":
		command = "brew install --cask google-chrome"
	case "windows":
		command = "winget install Google.Chrome"
	}
	return "Install one, as with '" + command + "', or name it with --browser"
}
