package claudecode

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
)

var (
	forkedFrom   = regexp.MustCompile(`^"forkedFrom":\s*\{[^{}]*?"sessionId":\s*"([\w-]+)"`)
	firstSession = regexp.MustCompile(`^"sessionId":\s*"([\w-]+)"`)
)

// FirstSession returns the path of the session in which a file's first lines were made, which for a fork is its
// parent's. It is "" for any other kind of file.
func FirstSession(path string) string {
	const headSize = 1 << 18
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || filepath.Ext(path) != ".jsonl" {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	head, _ := io.ReadAll(io.LimitReader(file, headSize)) // Reading the traces reports any fault.
	for i, key := range []string{`"forkedFrom"`, `"sessionId"`} {
		if at := bytes.Index(head, []byte(key)); at >= 0 {
			if id := []*regexp.Regexp{forkedFrom, firstSession}[i].FindSubmatch(head[at:]); id != nil {
				return filepath.Join(filepath.Dir(path), string(id[1])+".jsonl")
			}
		}
	}
	return ""
}
