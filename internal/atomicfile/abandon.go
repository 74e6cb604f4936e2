package atomicfile

import (
	"os"
	"sync"
)

var (
	// unfinished has, by path, what removes each draft and scratch folder of this process.
	unfinished     = map[string]func(){}
	unfinishedLock sync.Mutex
)

// Abandon removes all drafts and scratch folders, for a process that is about to exit. No Write returns after it.
func Abandon() {
	unfinishedLock.Lock()
	for _, remove := range unfinished {
		remove()
	}
}

func createDraft(path string, old os.FileInfo) (*os.File, error) {
	unfinishedLock.Lock()
	defer unfinishedLock.Unlock()
	draft, err := createLike(path, old)
	if err == nil {
		unfinished[path] = func() { _, _ = draft.Close(), os.Remove(path) }
	}
	return draft, err
}

// Scratch makes a temporary folder, which the caller is to remove.
func Scratch(prefix string) (path string, remove func() error, err error) {
	unfinishedLock.Lock()
	defer unfinishedLock.Unlock()
	if path, err = os.MkdirTemp("", prefix); err != nil {
		return "", nil, err
	}
	unfinished[path] = func() { _ = os.RemoveAll(path) }
	return path, func() error {
		defer forget(path)
		return os.RemoveAll(path)
	}, nil
}

func forget(path string) {
	unfinishedLock.Lock()
	defer unfinishedLock.Unlock()
	delete(unfinished, path)
}
