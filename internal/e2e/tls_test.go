package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/fitout-eks/fitout/internal/certs"
	"github.com/fitout-eks/fitout/internal/store/localpg/pgtest"
)

// newCertificate is for loopback, and its own authority.
func newCertificate(t testing.TB, life time.Duration) (certFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-48 * time.Hour), NotAfter: time.Now().Add(life), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	certFile, keyFile = filepath.Join(t.TempDir(), "tls.crt"), filepath.Join(t.TempDir(), "tls.key")
	check(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, public, private))(t)}), 0o600))
	check(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))(t)}), 0o600))
	return certFile, keyFile
}

func TestTLSFollowsItsFiles(t *testing.T) {
	t.Parallel()
	certFile, keyFile := newCertificate(t, time.Hour)
	server := startReplica(t, pgtest.NewDatabase(t), nil, "--tls-cert", certFile, "--tls-key", keyFile)
	admin := server.newUser(t, "admin", "admin", "platform")
	trusting := func(authority string) result {
		return runProgram(t, "", []string{"FITOUT_URL=" + server.url, "FITOUT_TOKEN=" + admin.token, "FITOUT_CA_FILE=" + authority}, "runs", "show")
	}
	trusting(certFile).exited(t, 0)
	contains(t, admin.command("runs", "show").exited(t, 1).err, "FITOUT_CA_FILE can name")
	contains(t, trusting(keyFile).exited(t, 1).err, "FITOUT_CA_FILE", "holds no certificate")
	contains(t, server.metrics(t), "\nfitout_tls_certificate_expiry_timestamp_seconds ")

	// Half of a renewal leaves the old pair in use.
	oldCert := filepath.Join(t.TempDir(), "old.crt")
	check(t, os.Link(certFile, oldCert))
	newCert, newKey := newCertificate(t, 2*time.Hour)
	check(t, os.Rename(newCert, certFile))
	eventually(t, "the mismatch is logged", func() bool {
		server.metrics(t) // A scrape looks at the files, as a handshake does.
		return len(server.lines(t, "the TLS files cannot be used, so the last certificate stays")) > 0
	})
	trusting(oldCert).exited(t, 0)
	check(t, os.Rename(newKey, keyFile))
	browser := &http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: must(certs.RootsWith(certFile))(t), MinVersion: tls.VersionTLS12}, ForceAttemptHTTP2: true,
	}}
	eventually(t, "the new certificate is served", func() bool {
		page, err := browser.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, server.url+"/sign-in", nil))(t))
		if err != nil {
			return false
		}
		contains(t, page.Header.Get("Set-Cookie"), "__Host-", "; Secure")
		return page.Body.Close() == nil
	})
}
