package main

import (
	"io"
	"os"
	"path/filepath"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

func saveIfNamed(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	if path != "-" && isStandardOutput(path) {
		return write(os.Stdout)
	}
	return atomicfile.Write(path, write)
}

func checkReportPath(path string, runs []string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return mistake.At(path, 0, "there is no folder %s to write it in", filepath.Dir(path))
	}
	target, _ := os.Stat(path)
	if target == nil {
		return nil
	}
	if target.IsDir() {
		return mistake.At(path, 0, "this is a folder; name a file, such as %s", filepath.Join(path, "report.html"))
	}
	for _, run := range runs {
		for _, name := range []string{"", "manifest.json", "journal.jsonl", "outcomes.parquet", "evidence.jsonl.zst"} {
			if input, err := os.Stat(filepath.Join(run, name)); err == nil && os.SameFile(input, target) {
				return mistake.At(path, 0, "the report would replace the run's own data; choose another file")
			}
		}
	}
	return nil
}
