package loopback

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

var page = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})

func TestGuard(t *testing.T) {
	type headers map[string]string
	for name, c := range map[string]struct {
		method, host string
		headers      headers
		allowed      bool
	}{
		"typed address":       {"GET", "127.0.0.1:80", nil, true},
		"tunnel":              {"GET", "localhost:9000", nil, true},
		"own page posts":      {"POST", "127.0.0.1:80", headers{"Origin": "http://127.0.0.1:80"}, true},
		"link from elsewhere": {"GET", "127.0.0.1:80", headers{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, true},
		"other host":          {"GET", "other.example:80", nil, false},
		"lookalike host":      {"GET", "localhost.other.example", nil, false},
		"other origin":        {"GET", "127.0.0.1:80", headers{"Origin": "http://other.example"}, false},
		"other local port":    {"POST", "127.0.0.1:80", headers{"Origin": "http://127.0.0.1:81"}, false},
		"opaque origin":       {"POST", "127.0.0.1:80", headers{"Origin": "null"}, false},
		"script elsewhere":    {"GET", "127.0.0.1:80", headers{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}, false},
	} {
		request, response := httptest.NewRequest(c.method, "/", nil), httptest.NewRecorder()
		request.Host = c.host
		for key, value := range c.headers {
			request.Header.Set(key, value)
		}
		Guard(page).ServeHTTP(response, request)
		assert.Equal(t, c.allowed, response.Code == http.StatusOK, name)
		assert.Contains(t, response.Header().Get("Content-Security-Policy"), "default-src 'none'", name)
	}
}

func TestServesOnLoopbackUntilStopped(t *testing.T) {
	server, err := Listen(0)
	require.NoError(t, err)
	address, err := url.Parse(server.URL())
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1", address.Hostname())
	port, _ := strconv.Atoi(address.Port())
	_, err = Listen(port)
	assert.ErrorIs(t, err, mistake.ErrBadInput)

	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- server.Serve(ctx, page) }()
	response, err := http.Get(server.URL())
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	assert.Equal(t, "nosniff", response.Header.Get("X-Content-Type-Options"))
	stop()
	assert.NoError(t, <-done)
}
