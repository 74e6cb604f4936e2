package labelfile

import (
	"regexp"
	"strings"
)

var decimalID = regexp.MustCompile(`^(\d+)[.,]0$`)

// WholeID returns the id that a data frame may have turned into this one, as 2 into 2.0, or "".
func WholeID(id string) string {
	if whole := decimalID.FindStringSubmatch(id); whole != nil {
		return whole[1]
	}
	return ""
}

// UnifyIDs is for rows whose traces are not at hand. It takes 2.0 for 2, unless some file has both.
func UnifyIDs(rows []Row) {
	named, distinct := map[[2]string]bool{}, map[string]bool{}
	for _, row := range rows {
		named[[2]string{row.File, row.Trace}] = true
	}
	for _, row := range rows {
		distinct[row.Trace] = distinct[row.Trace] || named[[2]string{row.File, WholeID(row.Trace)}]
	}
	for i, row := range rows {
		if whole := WholeID(row.Trace); whole != "" && !distinct[row.Trace] {
			rows[i].Trace = whole
		}
	}
}

// Numbering is "former" or "present" where a typed row says which numbers of a renumbered trace it follows.
func (r *Row) Numbering() string { return strings.ToLower(r.own["numbering"]) }
