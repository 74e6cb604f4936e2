package folder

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
)

// A rerun of a finished folder would write the very same results again, and that is most of its work. It keeps
// them if the manifest's fingerprint shows that neither they nor anything that went into them has changed.

// ThisProgram tells one build from another, even of one version. It is empty if that cannot be done.
var ThisProgram = sync.OnceValue(func() string {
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

// BasisOf covers all that results are made from, but for the replies. The traces go in as they were read,
// since a reader may draw on files beside them. It is nil if something cannot be covered.
func BasisOf(m Manifest, tracesRead []byte, folder string) []byte {
	name, err := filepath.Abs(folder)
	m.Created, m.Updated = time.Time{}, time.Time{}
	text, encodeErr := json.Marshal([]any{ThisProgram(), m, tracesRead, filepath.Base(name)})
	if err != nil || encodeErr != nil || ThisProgram() == "" {
		return nil
	}
	return text
}

// fingerprint adds the journal, the results and the totals of a finished manifest to their basis. It is empty if any is lacking.
func (f *Folder) fingerprint(basis []byte, finished *Manifest) string {
	totals, err := json.Marshal([]any{finished.Models, finished.Warnings})
	if basis == nil || !finished.Complete || err != nil {
		return ""
	}
	names, all := append([]string{JournalFile}, resultFiles...), slices.Concat(basis, totals)
	if finished.HasVariants {
		names = append(names, VariantsFile)
	}
	for _, name := range names {
		sum, err := checksumOf(f.File(name))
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

// Stands reports whether a run on this basis, with no call to make, would change nothing in the folder.
func (f *Folder) Stands(basis []byte) bool {
	if f.Earlier == nil || f.Earlier.Fingerprint == "" || f.has(BatchesFolder) || f.has(FleetFile) {
		return false
	}
	return f.fingerprint(basis, f.Earlier) == f.Earlier.Fingerprint
}
