package secret

import (
	"encoding/binary"
	"regexp"
	"strings"
	"sync"
)

// A shape is a kind of token. Its prefixes have at least three bytes.
type shape struct {
	prefixes string
	// secrets is given what follows a prefix.
	secrets func(rest string) []span
	// anywhere means that the prefix need not begin a word.
	anywhere bool
}

// assigned lies between a name and its value, in a settings file or in JSON at any depth of quoting.
const assigned = `(?:\\*["'])?[ \t]{0,40}[=: ][ \t]{0,40}(?:\\*["'])?`

var shapes = []shape{
	token("ghp_|gho_|ghu_|ghs_|ghr_", `([A-Za-z0-9]{20}\w*)`),                                      // GitHub
	token("github_pat_", `([A-Za-z0-9]{20}\w*)`),                                                   // GitHub
	token("glpat-|glrt-|gldt-|glptt-", `([\w-]{20,}(?:\.[a-z0-9]{2}\.[a-z0-9]{9})?)`),              // GitLab
	token("sk-ant-|sk-proj-|sk-svcacct-|sk-or-v1-|sk-None-", `([\w-]{20,})`),                       // Anthropic, OpenAI, OpenRouter
	token("sk-admin-", `([\w-]{40,})`),                                                             // OpenAI
	token("sk-", `((?:[a-z0-9]{1,12}-){0,2}[A-Za-z0-9]{20}[\w-]*)`),                                // OpenAI, and many after it
	token("gsk_|xai-|pplx-|hf_|api_org_|r8_|npm_|dop_v1_|shpat_|lin_api_", `([A-Za-z0-9]{30}\w*)`), // Groq, xAI, Hugging Face, npm and others
	token("nvapi-|pypi-AgE|ya29.", `([\w-]{40,}(?:\.[\w-]{20,})*)`),                                // NVIDIA, PyPI, Google
	token("AIza", `([\w-]{30,45})(?:[^\w+/-]|$)`),                                                  // Google
	token("GOCSPX-", `([\w-]{20,})`),                                                               // Google
	token("AKIA|ASIA", `([A-Z0-9]{16})(?:[^A-Za-z0-9+]|$)`),                                        // AWS
	token("xoxb-|xoxp-|xoxa-|xoxr-|xoxs-|xoxe-|xoxc-|xapp-", `([0-9][A-Za-z0-9-]{10,})`),           // Slack
	token("hooks.slack.com/services/", `T\w+/B\w+/(\w{16,})`),                                      // Slack
	token("sk_live_|sk_test_|rk_live_|rk_test_|whsec_", `([A-Za-z0-9]{16,})`),                      // Stripe
	token("SG.", `([\w-]{22}\.[\w-]{40,})`),                                                        // SendGrid
	token("AccountKey=", `([A-Za-z0-9+/]{40,}=*)`),                                                 // Azure
	token("eyJ", `([A-Za-z0-9]{7,}(?:[_-][A-Za-z0-9]*){0,8}\.[\w-]{3,}\.[\w-]*(?:\.[\w-]{16,})*)`), // JSON Web Tokens
	token("Authorization|authorization", assigned+`(?:[Bb]earer|Basic|[Tt]oken) ([A-Za-z._~+/-]{0,64}[0-9][\w.~+/=-]{11,}[\w=-]|[\w.~+/-]{16,}=+|[A-Za-z]{0,64}[a-z][A-Z][A-Za-z0-9]{16,})`),
	token("secret_access_key|SECRET_ACCESS_KEY|SecretAccessKey|secretAccessKey|session_token|SESSION_TOKEN|SessionToken", assigned+`([A-Za-z0-9+/]{40,}=*)`),
	{prefixes: "://", secrets: password, anywhere: true},
	{prefixes: "BEGIN ", secrets: keyLines, anywhere: true},
}

// token masks the pattern's group. The pattern runs only where a prefix has been found.
func token(prefixes, pattern string) shape {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^" + pattern) })
	return shape{prefixes: prefixes, secrets: func(rest string) []span {
		if at := compiled().FindStringSubmatchIndex(rest); at != nil {
			return []span{{at[2], at[3]}}
		}
		return nil
	}}
}

type opening struct {
	prefix string
	*shape
}

// openings finds the prefixes by a hash of their first three bytes, so that one pass looks for them all.
var mayOpen, openings = func() (may [1 << 14]bool, all map[uint32][]opening) {
	all = map[uint32][]opening{}
	for i := range shapes {
		for prefix := range strings.SplitSeq(shapes[i].prefixes, "|") {
			hash := hashOf(binary.LittleEndian.Uint32([]byte(prefix + " ")))
			may[hash], all[hash] = true, append(all[hash], opening{prefix, &shapes[i]})
		}
	}
	return may, all
}()

func hashOf(four uint32) uint32 { return four * (0x9E3779B1 << 8 & 0xFFFFFFFF) >> 18 }

// nextOpening returns the first place from this one at which a prefix may begin, or -1.
func nextOpening(text string, from int) int {
	for i := from; i < len(text)-3; i++ {
		four := text[i : i+4]
		if mayOpen[hashOf(uint32(four[0])|uint32(four[1])<<8|uint32(four[2])<<16|uint32(four[3])<<24)] {
			return i
		}
	}
	return -1
}

func findShapes(text string) (found []span) {
	for at := nextOpening(text, 0); at >= 0; at = nextOpening(text, at+1) {
		for _, o := range openings[hashOf(binary.LittleEndian.Uint32([]byte(text[at:at+4])))] {
			if !strings.HasPrefix(text[at:], o.prefix) || !o.anywhere && !beginsWord(text, at) {
				continue
			}
			rest := at + len(o.prefix)
			if secrets := o.secrets(text[rest:]); secrets != nil {
				for _, s := range secrets {
					found, at = append(found, span{rest + s.start, rest + s.end}), rest+s.end-1
				}
				break
			}
		}
	}
	return found
}

// escapeEnd is an escape of JSON, of a URL or of a terminal, whose last letter or digit is no part of the next word.
var escapeEnd = regexp.MustCompile(`(?:\\[nrtbf]|\\u[0-9A-Fa-f]{4}|%[0-9A-Fa-f]{2}|\[[0-9;]*[mK])$`)

func beginsWord(text string, at int) bool {
	if at == 0 || !isAlphanumeric(text[at-1]) {
		return true
	}
	before := text[max(at-16, 0):at]
	return strings.ContainsAny(before, `\%[`) && escapeEnd.MatchString(before)
}

func isAlphanumeric(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' || '0' <= b && b <= '9' }

// notPassword is a variable or a placeholder, or a port and what follows it.
var notPassword = regexp.MustCompile(`^(?:\$[{(A-Z_]|[{<*]|%s$|[0-9]{1,5}[?#,;|)\]'])`)

// password is given what follows a URL's scheme.
func password(rest string) []span {
	const longestLogin = 512
	authority := rest[:min(len(rest), longestLogin)]
	if end := strings.IndexAny(authority, "/\\\" \t\r\n"); end >= 0 {
		authority = authority[:end]
	}
	colon, at := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || at <= colon+1 || strings.ContainsAny(authority[:colon], "?#[,") || notPassword.MatchString(authority[colon+1:at]) {
		return nil
	}
	return []span{{colon + 1, at}}
}

var (
	keyKind = regexp.MustCompile(`^[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----`)
	// A key's lines may be numbered, quoted or indented, and its end may be cut off.
	keyPiece = regexp.MustCompile(`-----END|\\+(?:u[0-9A-Fa-f]{4}|.)|[A-Za-z0-9+/=]+`)
	keyTail  = regexp.MustCompile(`^(?:\\+[nrt]|[\s0-9"'+>|:→-]){1,24}--END`)
)

// keyLines is given what follows the BEGIN of a block, which may be a private key.
func keyLines(rest string) (lines []span) {
	const shortestLine, widestGap, longestPiece = 32, 160, 8 << 10
	opened := len(keyKind.FindString(rest))
	for at, last := opened, opened; opened > 0 && at-last < widestGap; {
		piece := keyPiece.FindStringIndex(rest[at:min(at+longestPiece, len(rest))])
		if piece == nil {
			break
		}
		start, end := at+piece[0], at+piece[1]
		if rest[start] == '-' || start-last >= widestGap {
			break
		}
		isLast := rest[start] != '\\' && strings.Trim(rest[start:end], "0123456789") != "" && keyTail.MatchString(rest[end:]) && (lines != nil || end-start >= 16)
		if at = end; rest[start] != '\\' && end-start >= shortestLine || isLast {
			lines, last = append(lines, span{start, end}), end
		}
	}
	return lines
}
