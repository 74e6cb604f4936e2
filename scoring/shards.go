package scoring

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

// absentShare is about how much of its suite a merged run lacks. A missing shard leaves no rows, so only the manifest knows.
func absentShare(folder string) (share float64, err error) {
	path := filepath.Join(folder, "manifest.json")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	var manifest struct {
		MissingShards []struct {
			Count int `json:"count"`
		} `json:"missing_shards"`
	}
	if err == nil {
		err = json.Unmarshal(text, &manifest)
	}
	if err != nil {
		return 0, mistake.At(path, 0, "%w; name outcomes.parquet itself to do without this file", err)
	}
	for _, shard := range manifest.MissingShards {
		share += 1 / float64(max(1, shard.Count))
	}
	return share, nil
}

func absentWarning(share float64) string {
	return fmt.Sprintf("the run is incomplete: it was merged without some shards, and lacks about %.3g%% of its tasks", 100*share)
}
