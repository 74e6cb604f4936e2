package main

import (
	"path/filepath"

	"github.com/ruleprobe/ruleprobe/reports"
)

// tellApart adds parent folders to runs of one name until they differ, as in monday/run and tuesday/run.
func tellApart(runs []reports.Run, paths []string) error {
	folders := make([]string, len(paths))
	for i, path := range paths {
		absolute, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		folders[i] = filepath.Dir(absolute)
	}
	for {
		var alike []int
		for i := range runs {
			for j := range runs {
				if runs[i].Name == runs[j].Name && folders[i] != folders[j] && folders[i] != filepath.Dir(folders[i]) {
					alike = append(alike, i)
					break
				}
			}
		}
		if alike == nil {
			return nil
		}
		for _, i := range alike {
			runs[i].Name, folders[i] = filepath.Base(folders[i])+"/"+runs[i].Name, filepath.Dir(folders[i])
		}
	}
}
