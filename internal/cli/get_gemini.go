package cli

import (
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/wend/wend/internal/cli/knownhosts"
)

// trustOnFirstUse accepts the first certificate that a Gemini server shows, and
// from then on only its key, until that certificate has expired.
func (g *getter) trustOnFirstUse(host string, cert *x509.Certificate) error {
	folder, err := os.UserConfigDir()
	if err != nil {
		g.notef("cannot remember the certificate of %s: %v", host, err)
		return nil
	}
	path := filepath.Join(folder, "wend", "gemini_hosts")
	shown := knownhosts.PinOf(cert)
	known, err := knownhosts.Find(path, host)
	switch {
	case err != nil:
		return fmt.Errorf("cannot check the certificate: %w", err)
	case known.Key == shown.Key && !shown.Expires.After(known.Expires):
		return nil
	case known.Key == shown.Key: // renewed
	case known.Key == "":
		g.notef("first visit to %s: trusting its certificate from now on", host)
	case !known.Expires.IsZero() && time.Now().After(known.Expires):
		g.notef("the certificate of %s has expired: trusting its new one from now on", host)
	default:
		return fmt.Errorf("the certificate has changed since the first visit; if that is expected, remove %s from %s", host, path)
	}
	if err := knownhosts.Add(path, host, shown); err != nil {
		g.notef("cannot remember the certificate of %s: %v", host, err)
	}
	return nil
}
