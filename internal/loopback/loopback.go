// Package loopback serves a page to this machine's own browser, and to no other site or machine.
package loopback

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// Server is a bound port on 127.0.0.1.
type Server struct{ listener net.Listener }

// Listen binds the port, or a free one if that is 0.
func Listen(port int) (*Server, error) {
	if port < 0 || port > 65535 {
		return nil, mistake.New("the port is %d, but must be from 0 to 65535", port)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return nil, mistake.New("port %d cannot be used; choose another, or 0 for a free one: %w", port, err)
	}
	return &Server{listener}, nil
}

// URL is the address to open.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/" }

// Close frees the port of a server that will not Serve.
func (s *Server) Close() error { return s.listener.Close() }

// Serve answers guarded requests until ctx ends, and then lets those under way finish.
func (s *Server) Serve(ctx context.Context, handler http.Handler) error {
	server := &http.Server{Handler: Guard(handler), ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 400*time.Millisecond)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}

// Guard refuses a request that names another host, as after DNS rebinding, or that another site's page made.
// Any port is allowed in Host, so that an SSH tunnel works. A handler that serves a page sets its own policy.
func Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("X-Frame-Options", "DENY")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch {
		case !isLocal(r.Host):
			http.Error(w, "open this page as 127.0.0.1 or localhost", http.StatusForbidden)
		case !fromOwnPage(r):
			http.Error(w, "requests from other sites are refused", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func isLocal(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host)
}

// fromOwnPage lets another site link to the page, since that site cannot read what the link opens.
func fromOwnPage(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		return origin == "http://"+r.Host
	}
	switch r.Header.Get("Sec-Fetch-Site") {
	case "", "none", "same-origin":
		return true
	}
	return r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
}
