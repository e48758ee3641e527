package testservers

import (
	"testing"

	"github.com/wend/wend/internal/testkit/testenv"
)

const renegotiatingScript = `
const [port, file] = process.argv.slice(1), pem = fs.readFileSync(file);
https.createServer({key: pem, cert: pem, maxVersion: 'TLSv1.2'}, (request, response) => {
	request.socket.renegotiate({requestCert: true, rejectUnauthorized: false}, () => response.end('ok'));
}).listen(port, '127.0.0.1');
`

// Renegotiating is an HTTPS server that asks for an optional client certificate
// after each request, as IIS does, and then answers "ok". Go's cannot do that.
func Renegotiating(t testing.TB, cert Certificate) string {
	t.Helper()
	program := testenv.Program(t, "node")
	return daemon(t, func(port string) []string { return []string{program, "-e", renegotiatingScript, port, cert.File} })
}
