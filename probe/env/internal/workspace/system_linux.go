package workspace

import (
	"encoding/binary"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"
)

// openToRead does not wait if a pipe has taken the place of a file.
const openToRead = os.O_RDONLY | syscall.O_NONBLOCK

// stampOf leaves out a folder's size and times, which follow from what it holds.
func stampOf(info fs.FileInfo) stamp {
	if info.IsDir() {
		return stamp{}
	}
	stat := info.Sys().(*syscall.Stat_t)
	return stamp{inode: stat.Ino, size: info.Size(), modified: info.ModTime().UnixNano(), changed: stat.Ctim.Nano()}
}

// spareWatches begins at half of the user's allowance, which their other programs need too.
var spareWatches = sync.OnceValue(func() *atomic.Int64 {
	text, _ := os.ReadFile("/proc/sys/fs/inotify/max_user_watches")
	allowed, _ := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64)
	spare := &atomic.Int64{}
	spare.Store(allowed / 2)
	return spare
})

// watcher has inotify name the paths that may have changed. It watches each file itself, since a write through
// another hard link is not reported to the file's folder. One that is nil or closed names the whole tree.
type watcher struct {
	folder string
	fd     int
	names  map[int32][]string
	buffer []byte
}

func newWatcher(folder string) *watcher {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil
	}
	return &watcher{folder: folder, fd: fd, names: map[int32][]string{}, buffer: make([]byte, 1<<16)}
}

func (w *watcher) works() bool { return w != nil && w.names != nil }

func (w *watcher) add(name string, mode fs.FileMode) {
	if !w.works() {
		return
	}
	events := uint32(unix.IN_MODIFY | unix.IN_ATTRIB | unix.IN_CLOSE_WRITE)
	if mode.IsDir() {
		events = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_ATTRIB
	}
	watch, err := unix.InotifyAddWatch(w.fd, path.Join(w.folder, name), events|unix.IN_DONT_FOLLOW)
	known := w.names[int32(watch)]
	if err == nil && !slices.Contains(known, name) {
		w.names[int32(watch)] = append(known, name)
	}
	if err != nil || known == nil && spareWatches().Add(-1) < 0 {
		w.close()
	}
}

// touched returns the paths to look at, none of which lies within another.
func (w *watcher) touched() []string {
	names := map[string]bool{}
	for w.works() {
		n, err := unix.Read(w.fd, w.buffer)
		if err == unix.EAGAIN { //nolint:errorlint // A system call's error is never wrapped.
			return slices.DeleteFunc(slices.Sorted(maps.Keys(names)), func(name string) bool { return liesWithin(name, names) })
		} else if err != nil {
			w.close()
		}
		for events := w.buffer[:max(n, 0)]; len(events) > 0; {
			events = w.note(events, names)
		}
	}
	return []string{"."}
}

// note reads one event, and returns the rest.
func (w *watcher) note(events []byte, names map[string]bool) []byte {
	watch, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
	end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
	for _, name := range w.names[watch] {
		names[path.Join(name, unix.ByteSliceToString(events[unix.SizeofInotifyEvent:end]))] = true
	}
	if mask&unix.IN_Q_OVERFLOW != 0 {
		names["."] = true
	} else if mask&unix.IN_IGNORED != 0 {
		delete(w.names, watch)
		spareWatches().Add(1)
	}
	return events[end:]
}

func liesWithin(name string, folders map[string]bool) bool {
	for name != "." {
		if name = path.Dir(name); folders[name] {
			return true
		}
	}
	return false
}

func (w *watcher) close() {
	if w.works() {
		spareWatches().Add(int64(len(w.names)))
		w.names = nil
		_ = unix.Close(w.fd)
	}
}
