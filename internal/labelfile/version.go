package labelfile

import (
	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/table"
)

// A file without this column is of version 1. None is written with it until there is a version 2.
const (
	versionColumn = "format_version"
	newestVersion = 1
)

// checkVersion comes before all else, as a newer file may lack the columns that this version requires.
func checkVersion(path string) error {
	for row, err := range table.Read(path, versionColumn) {
		if err != nil {
			break // The file has no such column, or has damage that Read will name.
		}
		if row.Text(versionColumn) == "" {
			continue
		}
		switch version, err := row.Int(versionColumn); {
		case err != nil:
			return err
		case version < 1:
			return mistake.At(path, row.Line, "%s is %d, but versions start at 1", versionColumn, version)
		case version > newestVersion:
			return mistake.At(path, row.Line, "this label file has format version %d, and this ruleprobe reads up to %d; upgrade ruleprobe", version, newestVersion)
		}
	}
	return nil
}
