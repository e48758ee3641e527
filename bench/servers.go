package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// A server is a program that listens on loopback.
type server struct {
	address string
	stop    func()
}

// serve writes a configuration for a free port, and starts a program with it as
// the last argument.
func (b *bench) serve(configure func(port int) string, args ...string) (server, error) {
	probe, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return server{}, err
	}
	address := probe.Addr().(*net.TCPAddr)
	probe.Close()
	path := filepath.Join(b.dir, fmt.Sprint(address.Port, ".conf"))
	if err := os.WriteFile(path, []byte(configure(address.Port)), 0o600); err != nil {
		return server{}, err
	}
	cmd := b.command(append(args, path)...)
	cmd.Stderr = os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if err := cmd.Start(); err != nil {
		return server{}, err
	}
	s := server{address.String(), func() {
		_ = cmd.Cancel() // The server may have exited already.
		_ = cmd.Wait()
	}}
	for range 200 {
		if conn, err := net.Dial("tcp", s.address); err == nil {
			return s, conn.Close()
		}
		time.Sleep(25 * time.Millisecond)
	}
	s.stop()
	return server{}, fmt.Errorf("%s does not listen", args[0])
}

// nginx serves a folder from one worker, over HTTP/2 if secure.
func (b *bench) nginx(root string, secure bool) (server, error) {
	tls := ""
	if secure {
		_, err := b.output("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
			"-subj", "/CN=localhost", "-keyout", "key.pem", "-out", "cert.pem")
		if err != nil {
			return server{}, err
		}
		tls = " ssl http2; ssl_certificate cert.pem; ssl_certificate_key key.pem"
	}
	return b.serve(func(port int) string {
		return fmt.Sprintf(`daemon off; worker_processes 1; pid %d.pid; events { worker_connections 4096; }
			http { include /etc/nginx/mime.types; default_type application/octet-stream; access_log off;
			client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
			sendfile on; tcp_nopush on; keepalive_requests 1000000; log_not_found off;
			server { listen 127.0.0.1:%[1]d%s; root %s; } }`, port, tls, root)
	}, "/usr/sbin/nginx", "-p", b.dir, "-e", "nginx.log", "-c")
}

func (b *bench) vsftpd(root string) (server, error) {
	return b.serve(func(port int) string {
		return fmt.Sprintf("listen=YES\nlisten_address=127.0.0.1\nlisten_port=%d\nbackground=NO\nrun_as_launching_user=YES\n"+
			"anonymous_enable=YES\nanon_root=%s\nseccomp_sandbox=NO\nisolate=NO\nisolate_network=NO\n", port, root)
	}, "/usr/sbin/vsftpd")
}
