package sweep

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"github.com/ruleprobe/ruleprobe/interference"
)

// A rerun of a finished folder would write the very same results again, and that is most of its work. It keeps
// them if the manifest's fingerprint shows that neither they nor anything that went into them has changed.

// thisProgram tells one build from another, even of one version. It is empty if that cannot be done.
var thisProgram = sync.OnceValue(func() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
})

// basisOf covers all that results are made from, but for the replies. The traces go in as they were read,
// since a reader may draw on files beside them. It is nil if something cannot be covered.
func basisOf(m manifest, tracesRead []byte, folder string) []byte {
	name, err := filepath.Abs(folder)
	m.Created, m.Updated = time.Time{}, time.Time{}
	text, encodeErr := json.Marshal([]any{thisProgram(), m, tracesRead, filepath.Base(name)})
	rewrites := slices.ContainsFunc(m.Suite.CustomConditions, func(c interference.Custom) bool { return c.Rewrite != nil })
	if err != nil || encodeErr != nil || rewrites || thisProgram() == "" {
		return nil
	}
	return text
}

// fingerprint adds the journal, the results and the totals of a finished manifest to their basis. It is empty if any is lacking.
func (f *folder) fingerprint(basis []byte, finished *manifest) string {
	totals, err := json.Marshal([]any{finished.Models, finished.Warnings})
	if basis == nil || !finished.Complete || err != nil {
		return ""
	}
	names, all := append([]string{journalFile}, resultFiles...), slices.Concat(basis, totals)
	if finished.HasVariants {
		names = append(names, variantsFile)
	}
	for _, name := range names {
		sum, err := checksumOf(f.file(name))
		if err != nil {
			return ""
		}
		all = append(all, sum...)
	}
	digest := sha256.Sum256(all)
	return hex.EncodeToString(digest[:16])
}

func checksumOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, err := io.Copy(sum, file)
	return fmt.Sprintln(size, sum.Sum32()), errors.Join(err, file.Close())
}

// resultsStand reports whether this run would change nothing in the folder.
func (s *survey) resultsStand(f *folder) bool {
	if f.earlier == nil || f.earlier.Fingerprint == "" || s.plan.Calls > 0 || f.has(batchesFolder) || f.has(fleetFile) {
		return false
	}
	return f.fingerprint(s.basis, f.earlier) == f.earlier.Fingerprint
}
