package opportunity

import (
	_ "embed"

	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
)

//go:embed schema.yaml
var schemaNotes string

// Schema returns the JSON Schema of rule files.
func Schema() ([]byte, error) { return yamlfile.Schema[ruleFile](schemaNotes) }
