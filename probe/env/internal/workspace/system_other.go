//go:build !linux

package workspace

import (
	"io/fs"
	"os"
)

// There is no sandbox here, so no tree is ever opened.

const openToRead = os.O_RDONLY

func stampOf(fs.FileInfo) stamp { return stamp{} }

type watcher struct{}

func newWatcher(string) *watcher         { return nil }
func (*watcher) add(string, fs.FileMode) {}
func (*watcher) touched() []string       { return []string{"."} }
func (*watcher) close()                  {}
