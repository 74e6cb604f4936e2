package webpage

import (
	"embed"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestPolicyAllowsOnlyThePagesOwnScript(t *testing.T) {
	const hostile = "</title></script><script>alert(1)</script><!--"
	var page strings.Builder
	shell := New(embed.FS{})
	require.NoError(t, shell.Write(&page, hostile, false, func(w io.Writer) error { return WriteData(w, "data", hostile) }))

	assert.Equal(t, 2, strings.Count(page.String(), "<script"))
	script := regexp.MustCompile(`(?s)<script type="module">(.*)</script>`).FindStringSubmatch(page.String())[1]
	assert.Contains(t, page.String(), "script-src "+hashOf(script))
	assert.NotRegexp(t, `(?m)^(import|export) `, script)
	assert.NotContains(t, page.String(), "connect-src")
	assert.Contains(t, shell.Policy(true), "connect-src 'self'")
}
