package secret

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// drawn makes the tokens here, so that no scanner takes this file for a leak.
func drawn(n int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random, text := rand.New(rand.NewPCG(1, uint64(n))), make([]byte, n)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func quoted(t *testing.T, text string) string {
	encoded, err := json.Marshal(text)
	require.NoError(t, err)
	return string(encoded)
}

func TestTokensAreMaskedWhereverTheyStand(t *testing.T) {
	for form, hidden := range map[string]string{
		"ghp_§": drawn(36), "github_pat_§": drawn(22) + "_" + drawn(59), "glpat-§": drawn(20), "sk-§": drawn(48),
		"sk-proj-§": drawn(9) + "-_" + drawn(90), "sk-ant-§": "api03-" + drawn(93) + "-AA", "AKIA§": strings.ToUpper(drawn(16)),
		"aws_secret_access_key = §": drawn(19) + "/" + drawn(20), `"SecretAccessKey": "§"`: drawn(40), "AIza§": drawn(35),
		"xoxb-§": "1234567890-987654321-" + drawn(24), "hf_§": drawn(34), "sk_live_§": drawn(24), "npm_§": drawn(36),
		"eyJ§": drawn(33) + ".eyJ" + drawn(50) + "." + drawn(43), "postgres://app:§@db:5432/x": "p@ss#1", "redis://:§@cache": "123456",
		"Authorization: Bearer §": drawn(40), "https://hooks.slack.com/services/T01/B02/§": drawn(24),
	} {
		for _, around := range []string{"§", "A=§ B", "a\n§\nb", "\x1b[32m§\x1b[0m", "?a=b%20§&c", `"§"`, "é§."} {
			text := strings.Replace(around, "§", strings.Replace(form, "§", hidden, 1), 1)
			want := strings.Replace(text, hidden, Mark, 1)
			for range 3 {
				assert.Equal(t, want, Mask(text))
				assert.Equal(t, want, string(MaskBytes([]byte(want))))
				text, want = quoted(t, text), quoted(t, want)
			}
		}
	}
}

func TestPrivateKeysAreMaskedHoweverTheyAreListed(t *testing.T) {
	lines := []string{"-----BEGIN RSA " + "PRIVATE KEY-----", drawn(64), "n/+" + drawn(61), drawn(6) + "==", "-----END RSA " + "PRIVATE KEY-----", "more output"}
	for _, between := range []string{"\n", "\r\n", " ", "\n    12\t", "\n+", `\n`} {
		for _, kept := range [][]string{lines, {lines[0], lines[1], lines[2], lines[5]}} {
			text := strings.Join(kept, between)
			for range 2 {
				masked := Mask(text)
				for _, line := range lines[1:4] {
					assert.NotContains(t, masked, line[2:])
				}
				assert.Contains(t, masked, "more output")
				text = quoted(t, text)
				assert.True(t, json.Valid([]byte(Mask(text))), text)
			}
		}
	}
}

func TestOrdinaryTextIsKept(t *testing.T) {
	for _, text := range []string{
		"3a4522e0c1d94b7f8e6a5d4c3b2a19087f6e5d4c", "550e8400-e29b-41d4-a716-446655440000", "call_" + drawn(24), "task-" + drawn(32),
		"sk-learn-compatible-estimator-interface", "hf_hub_download_with_a_long_name_of_many_words", "npm_config_registry_of_the_workspace_root",
		"pnpm_" + drawn(36), "/src/disk-" + drawn(30), "http://localhost:8080/a@b", "http://localhost:8080?to=ana@example.com", "ssh://git@example.com:22/x",
		"https://ci:${TOKEN}@example.com", "Authorization: Bearer $OPENAI_API_KEY", "Authorization: Bearer YOUR_ACCESS_TOKEN_HERE", "ASIAPACIFIC", "eyJ" + drawn(60),
		"-----BEGIN CERTIFICATE-----\n" + drawn(64), "It starts with -----BEGIN " + "PRIVATE KEY----- and ends with -----END " + "PRIVATE KEY-----",
	} {
		assert.Equal(t, text, Mask(text))
	}
}

func TestRememberedKeysAreMaskedButStandInsAreNot(t *testing.T) {
	Remember("own key/5b1e", "EMPTY", "ollama", "")
	assert.Equal(t, Mark+" "+Mark+" EMPTY ollama", Mask("own key/5b1e own+key%2F5b1e EMPTY ollama"))
}

func TestAddressesLoseTheirTokensAndKeepTheirNames(t *testing.T) {
	for _, token := range []string{drawn(16), "550e8400-e29b-41d4-a716-446655440000", "tok_9f8e7d6c5b4a", "my-secret-path", "qwhzkdjsleuvnxbatrpc"} {
		assert.Equal(t, "https://gate.example/"+Mark+"/v1", MaskAddress("https://gate.example/"+token+"/v1"))
	}
	for _, name := range []string{"v1beta/openai", "serving-endpoints/Meta-Llama-3.1-8B-Instruct", "compatible-mode", "mixtral-8x22b-20240410"} {
		address := "https://a1b2c3d4e5f6g7.example/" + name + "?api-version=2024-10-01preview"
		assert.Equal(t, address, MaskAddress(address))
	}
}

func BenchmarkMask(b *testing.B) {
	text := strings.Repeat(`{"text":"The task-runner keeps out/ until the session ends; see https://example.com/docs.\n3a4522e0c1d94b7f"}`+"\n", 10_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Mask(text)
	}
}

func TestCredentialsAreFoundInTheEnvironmentByName(t *testing.T) {
	long := drawn(24)
	for _, name := range []string{"AZURE_OPENAI_KEY", "AWS_BEARER_TOKEN_BEDROCK", "AZURE_CLIENT_SECRET", "HF_TOKEN", "PGSQL_PASSWORD", "apikey"} {
		assert.Equal(t, []string{long}, InEnvironment([]string{name + "=" + long}), name)
	}
	assert.Equal(t, []string{"k-1234", "t-1234"}, InEnvironment([]string{"VLLM_API_KEY=k-1234", "ANTHROPIC_AUTH_TOKEN=t-1234"}))
	assert.Empty(t, InEnvironment([]string{
		"KEY_TYPE=ed25519", "TOKEN_URL=https://example.com/token", "SSH_KEY=~/.ssh/id_ed25519_work", "KEYBOARD=" + long, "PATH=" + long, "MAX_TOKENS=" + long,
	}))
}
