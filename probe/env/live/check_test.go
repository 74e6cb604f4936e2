package live

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ruleprobe/ruleprobe/probe/env"
)

func TestACheckFailsTheWorkOnlyIfItRan(t *testing.T) {
	files := map[string]string{"own.sh": "no-such-program", "broken.sh": "if then", "runs.sh": "./app", "files/work.sh": "no-such-program"}
	for check, why := range map[string]string{
		"sleep 5":                      "time limit",
		"sh /task/missing.sh":          "missing.sh",
		"bash /task/missing.sh":        "missing.sh",
		"python3 /task/missing.py":     "missing.py",
		"diff /task/missing a.txt":     "missing",
		"/task/own.sh":                 "Permission denied",
		"sh /task/own.sh":              "not found",
		"bash /task/broken.sh":         "syntax error",
		"if then":                      "syntax error",
		"no-such-program || exit 1":    "not found",
		"test -f missing":              "",
		"./app":                        "",
		"sh /task/runs.sh":             "",
		"bash /task/runs.sh":           "",
		"bash work.sh":                 "",
		"python3 missing.py":           "",
		"diff /task/own.sh missing":    "",
		"diff -u /task/own.sh ./a.txt": "",
	} {
		limit := time.Minute
		if check == "sleep 5" {
			limit = 300 * time.Millisecond
		}
		result := play(t, Sandbox{Timeout: limit}, "check: '"+check+"'", files).ask(env.Request{Kind: env.Check})
		assert.True(t, result.Failed, check)
		assert.Contains(t, result.Inconclusive, why, check)
		assert.Equal(t, why == "", result.Inconclusive == "", "%s: %s", check, result.Text)
	}
}
