package provider_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	strict "github.com/ruleprobe/ruleprobe/internal/strictserver"
	"github.com/ruleprobe/ruleprobe/probe/model"
	"github.com/ruleprobe/ruleprobe/probe/model/provider"
)

// Each sign-in here is given dummy credentials, so that no credential chain goes on to look for a metadata service.

func signedIn(t *testing.T, c provider.Config, o strict.Options) (*provider.Client, *strict.Server) {
	o.Provider, o.API = c.Provider, c.API
	server := strict.New(o)
	t.Cleanup(server.Close)
	c.BaseURL = server.URL
	client, err := provider.Open(c, provider.Options{})
	require.NoError(t, err)
	return client, server
}

func TestBedrockRequestsAreSigned(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	for name, value := range map[string]string{"AWS_ACCESS_KEY_ID": "AKIDDUMMY", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_SESSION_TOKEN": key, "AWS_REGION": "eu-west-1",
		"AWS_PROFILE": "", "AWS_DEFAULTS_MODE": "", "AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": absent, "AWS_SHARED_CREDENTIALS_FILE": absent} {
		t.Setenv(name, value)
	}
	for _, name := range []string{"eu.anthropic.claude-haiku-4-5-20251001-v1:0", "arn:aws:bedrock:eu-west-1:1:application-inference-profile/abc"} {
		c := provider.Config{Provider: "bedrock", Model: name, Auth: "aws", Headers: map[string]string{"Anthropic-Beta": "a, b"}}
		o := always(strict.Answer{Text: key})
		o.AWSSecret, o.Models = "dummy", []string{name}
		client, server := signedIn(t, c, o)
		assert.Equal(t, "[redacted]", complete(t, client, ask("Go.")).Message.Text)
		assert.Contains(t, server.Requests()[0].Header.Get("Authorization"), "/eu-west-1/bedrock/")
		assert.Equal(t, `["a","b"]`, string(server.Requests()[0].Fields["anthropic_beta"]))

		client, _ = signedIn(t, c, strict.Options{AWSSecret: "another"})
		_, err := client.Complete(t.Context(), ask("Go."))
		assert.Equal(t, model.KeyRefused, faultOf(t, err).Kind)
		assert.ErrorContains(t, err, "AWS_PROFILE")
	}
}

func TestVertexGetsOneTokenForManyCalls(t *testing.T) {
	var issued atomic.Int32
	var revoked atomic.Bool
	tokens := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if w.Header().Set("Content-Type", "application/json"); revoked.Load() {
			http.Error(w, `{"error":"invalid_grant"}`, http.StatusBadRequest)
			return
		}
		issued.Add(1)
		fmt.Fprintf(w, `{"access_token":%q,"token_type":"Bearer","expires_in":3600}`, key)
	}))
	defer tokens.Close()
	file := filepath.Join(t.TempDir(), "credentials.json")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil,
		`{"type":"authorized_user","client_id":"dummy","client_secret":"dummy","refresh_token":"dummy","token_uri":%q}`, tokens.URL), 0o600))
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", file)

	for _, api := range []string{"messages", "gemini"} {
		client, _ := signedIn(t, provider.Config{Provider: "vertex", Model: "m@2026", API: api, Auth: "google"}, strict.Options{Key: key, Models: []string{"m@2026"}})
		assert.Zero(t, issued.Load(), "Open contacts nothing")
		complete(t, client, ask("Go."))
		complete(t, client, ask("Go."))
		assert.EqualValues(t, 1, issued.Swap(0))
	}

	revoked.Store(true)
	client, server := signedIn(t, provider.Config{Provider: "vertex", Model: "claude", Auth: "google"}, strict.Options{})
	_, err := client.Complete(t.Context(), ask("Go."))
	assert.Equal(t, model.KeyRefused, faultOf(t, err).Kind)
	assert.False(t, faultOf(t, err).MayBeBilled)
	assert.ErrorContains(t, err, "gcloud auth")
	assert.Zero(t, server.Totals().Requests)
}

func TestAzureSignsInWithEntra(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for the Azure CLI is a shell script")
	}
	folder := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\necho \"$*\" >>%s/runs\necho '{\"accessToken\":%q,\"expires_on\":%d}'\n", folder, key, time.Now().Add(time.Hour).Unix())
	require.NoError(t, os.WriteFile(filepath.Join(folder, "az"), []byte(script), 0o700))
	t.Setenv("PATH", folder)
	t.Setenv("AZURE_TOKEN_CREDENTIALS", "AzureCLICredential")

	for _, api := range []string{"chat", "responses"} {
		client, _ := signedIn(t, provider.Config{Provider: "azure", Model: "m", API: api, Auth: "entra"}, strict.Options{Key: key})
		complete(t, client, ask("Go."))
		complete(t, client, ask("Go."))
	}
	runs, err := os.ReadFile(filepath.Join(folder, "runs"))
	require.NoError(t, err)
	assert.Regexp(t, `^(account get-access-token .*https://cognitiveservices\.azure\.com.*\n){2}$`, string(runs))
}

func TestOnlyACloudsOwnAddressIsSignedInToUnasked(t *testing.T) {
	t.Setenv("AWS_REGION", "us-east-1")
	t.Setenv("GOOGLE_CLOUD_PROJECT", "p")
	t.Setenv("GOOGLE_CLOUD_LOCATION", "europe-west4")
	for want, c := range map[string]provider.Config{
		"https://bedrock-runtime.us-east-1.amazonaws.com messages aws":                                      {Provider: "bedrock", Model: "m"},
		"https://europe-west4-aiplatform.googleapis.com/v1/projects/p/locations/europe-west4 gemini google": {Provider: "vertex", Model: "gemini-3.8-flash"},
		"https://aiplatform.googleapis.com/v1/projects/q/locations/global messages google": {
			Provider: "vertex", Model: "claude-sonnet-5-5", BaseURL: "https://aiplatform.googleapis.com/v1/projects/q/locations/global"},
		"https://bedrock-runtime.s3.amazonaws.com messages ": {Provider: "bedrock", Model: "m", BaseURL: "https://bedrock-runtime.s3.amazonaws.com"},
		"https://aiplatform.googleapis.com.example/projects/q/locations/l gemini ": {
			Provider: "vertex", Model: "m", BaseURL: "https://aiplatform.googleapis.com.example/projects/q/locations/l"},
	} {
		c = resolved(t, c)
		assert.Equal(t, want, c.BaseURL+" "+c.API+" "+c.Auth)
	}
	t.Setenv("AWS_BEARER_TOKEN_BEDROCK", key)
	assert.Equal(t, "AWS_BEARER_TOKEN_BEDROCK", resolved(t, provider.Config{Provider: "bedrock", Model: "m"}).APIKeyEnv)
}
