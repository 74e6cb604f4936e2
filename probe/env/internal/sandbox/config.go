// Package sandbox runs programs under bubblewrap, with no network, no inherited environment and none of the user's files.
package sandbox

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ruleprobe/ruleprobe/probe/env/internal/hostfiles"
)

// Where the programs find their folders.
const (
	Workspace = "/workspace"
	Temp      = "/tmp"
	// State and Task are hidden from the agent's commands.
	State = "/state"
	Task  = "/task"
)

const megabyte = 1 << 20

// Config is a suite's `sandbox` key. A limit that is zero takes its default.
type Config struct {
	// ReadOnly lists further paths of the host, such as a toolchain. The bin folder of each goes on the PATH.
	ReadOnly []string          `yaml:"read_only" json:"read_only,omitempty"`
	Env      map[string]string `yaml:"env" json:"env,omitempty"`
	// Timeout holds for each command, and for each answer of a server.
	Timeout     time.Duration `yaml:"timeout" json:"timeout_ns,omitzero"`
	OutputBytes int           `yaml:"output_bytes" json:"output_bytes,omitzero"`
	// Processes counts threads too.
	Processes   int `yaml:"processes" json:"processes,omitzero"`
	MemoryMB    int `yaml:"memory_mb" json:"memory_mb,omitzero"`
	WorkspaceMB int `yaml:"workspace_mb" json:"workspace_mb,omitzero"`
}

// WithDefaults fills in the limits.
func (c Config) WithDefaults() Config {
	c.Timeout, c.OutputBytes = cmp.Or(c.Timeout, 2*time.Minute), cmp.Or(c.OutputBytes, 30_000)
	c.Processes, c.MemoryMB, c.WorkspaceMB = cmp.Or(c.Processes, 256), cmp.Or(c.MemoryMB, 2048), cmp.Or(c.WorkspaceMB, 512)
	return c
}

// Check finds the mistakes that show without starting anything.
func (c Config) Check() error {
	const most = 1 << 24
	if c = c.WithDefaults(); c.Timeout < time.Millisecond {
		return errors.New("the sandbox's timeout must be a duration such as 90s")
	}
	if limits := []int{c.OutputBytes, c.Processes, c.MemoryMB, c.WorkspaceMB}; slices.Min(limits) < 0 || slices.Max(limits) > most {
		return fmt.Errorf("the sandbox's limits run from 1 to %d", most)
	}
	home, _ := os.UserHomeDir()
	for _, given := range c.ReadOnly {
		path, err := filepath.Abs(given)
		if err != nil {
			return err
		}
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			return fmt.Errorf("read_only: %w", err)
		}
		if home != "" && holds(target, home) {
			return fmt.Errorf("read_only: %s holds your home folder, which a model must not read; name the toolchain's own folder", given)
		}
		for _, own := range []string{Workspace, Temp, State, Task, "/proc", "/dev", "/etc", "/run"} {
			if holds(path, own) || holds(target, own) {
				return fmt.Errorf("read_only: %s would bring in the host's %s; name the toolchain's own folder", given, own)
			}
		}
	}
	return nil
}

// ReadOnlyDigest covers the content of the further paths, where a server or a tool may lie. It is empty if there are none.
func (c Config) ReadOnlyDigest() string {
	if len(c.ReadOnly) == 0 {
		return ""
	}
	sum := sha256.New()
	for _, root := range c.ReadOnly {
		// A link shows in the sandbox as it is, and leads nowhere that is not covered already.
		for path := range hostfiles.Under(root, false, nil) {
			name, _ := filepath.Rel(root, path)
			hostfiles.Add(sum, name, path)
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func holds(folder, path string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(folder, "/")+"/")
}

// TooLarge is what a command is told when the workspace outgrows its limit.
func (c Config) TooLarge() string {
	return fmt.Sprintf("the workspace passed its size limit of %d MB", c.WorkspaceMB)
}
