package folder

import (
	"errors"

	"github.com/ruleprobe/ruleprobe/scoring/search"
)

// SaveSearch adds a search to the manifest of its last run, and writes the report again to show it.
func SaveSearch(path string, result *search.Result) (err error) {
	f, err := Claim(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	if f.has(OutcomesFile) {
		f.Earlier.Search = result
		_, err = f.Finish(f.Earlier, nil)
	}
	return err
}
