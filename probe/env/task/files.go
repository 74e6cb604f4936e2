package task

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/ruleprobe/ruleprobe/probe/env/internal/workspace"
)

// Digests identify a task by its content, wherever it lies. They are kept apart so that a mended check plays nothing again.
type Digests struct {
	// World covers what a tool's result can depend on, and Check what the check's does too.
	World, Check [sha256.Size]byte
	// Whole also covers all that the agent is told.
	Whole [sha256.Size]byte
	// WorkspaceBytes is the size of its files.
	WorkspaceBytes int64
}

// WorkspaceFiles is nil if the task has no workspace.
func (t *Task) WorkspaceFiles() fs.FS { return t.workspace }

// OwnFiles is the task's folder without its workspace.
func (t *Task) OwnFiles() fs.FS { return without{t.Files, []string{t.Workspace, fileName}} }

// NeedsSandbox is false for a task that is only a conversation.
func (t *Task) NeedsSandbox() bool { return t.Workspace+t.Setup+t.Check != "" || len(t.MCP) > 0 }

// Changed reports whether the task's files are no longer as they were loaded.
func (t *Task) Changed() bool {
	now := *t
	return now.digest() != nil || now.Digests != t.Digests
}

func (t *Task) digest() error {
	work, size, err := digestOf(t.workspace)
	if err != nil {
		return err
	}
	own, _, err := digestOf(t.OwnFiles())
	world := fmt.Sprintf("%t %x %q %q", t.workspace != nil, work, t.Setup, t.MCP)
	if t.Setup != "" || len(t.MCP) > 0 {
		world += fmt.Sprintf("%x", own)
	}
	check := fmt.Sprintf("%s %x %q", world, own, t.Check)
	whole := fmt.Sprintf("%s %q %q %q %d %d", check, t.System, t.Prompt, t.Turns, t.MaxSteps, t.CompactAt)
	t.Digests = Digests{sha256.Sum256([]byte(world)), sha256.Sum256([]byte(check)), sha256.Sum256([]byte(whole)), size}
	return err
}

func digestOf(files fs.FS) (digest []byte, size int64, err error) {
	if files == nil {
		return nil, 0, nil
	}
	hash := sha256.New()
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		data, err := workspace.Content(files, name, info.Mode())
		fmt.Fprintf(hash, "%q %d %d\n", name, workspace.CopiedMode(info.Mode()), len(data))
		hash.Write(data)
		size += int64(len(data))
		return err
	})
	return hash.Sum(nil), size, err
}

// without leaves some paths out of its listings.
type without struct {
	fs.FS
	hidden []string
}

func (w without) ReadDir(folder string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(w.FS, folder)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return slices.Contains(w.hidden, path.Join(folder, e.Name())) }), err
}

func (w without) ReadLink(name string) (string, error)   { return fs.ReadLink(w.FS, name) }
func (w without) Lstat(name string) (fs.FileInfo, error) { return fs.Lstat(w.FS, name) }
