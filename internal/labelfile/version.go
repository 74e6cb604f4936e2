package labelfile

import (
	"strconv"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/table"
)

// The versions differ only in how a row without a digest numbers the steps of the few traces that are now divided
// otherwise. Rows that ruleprobe writes have digests, so it writes no such column.
const (
	versionColumn = "format_version"
	newestVersion = 2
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

// Version is the row's format_version, or 0 if it gives none.
func (r *Row) Version() int {
	version, _ := strconv.ParseFloat(r.own[versionColumn], 64)
	return int(version)
}
