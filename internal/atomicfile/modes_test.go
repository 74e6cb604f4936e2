//go:build unix

package atomicfile

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func modeAndText(t *testing.T, path string) string {
	info, err := os.Stat(path)
	require.NoError(t, err)
	text, _ := os.ReadFile(path)
	return fmt.Sprintf("%o %s", info.Mode().Perm(), text)
}

func TestNewFilesAndFoldersObeyTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	for mask, want := range map[int][]string{0o077: {"700 ", "600 new"}, 0o002: {"775 ", "664 new"}} {
		syscall.Umask(mask)
		folder := filepath.Join(t.TempDir(), "a", "b")
		require.NoError(t, MakeFolder(folder))
		require.NoError(t, WriteBytes(filepath.Join(folder, "f"), []byte("new")))
		assert.Equal(t, want, []string{modeAndText(t, folder), modeAndText(t, filepath.Join(folder, "f"))})
	}
}

func TestAFileKeepsItsModeAndItsLinkEvenWhileWithdrawn(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.MkdirAll("real/deep", 0o700))
	require.NoError(t, os.Symlink("real/deep", "folder"))
	require.NoError(t, os.Symlink("../target", "folder/link"))
	require.NoError(t, WriteBytes("folder/link", []byte("through a dangling link")))
	for _, mode := range []fs.FileMode{0o600, 0o666, 0o440} {
		require.NoError(t, os.Chmod("real/target", mode))
		require.NoError(t, WriteBytes("folder/link", []byte("one")))
		assert.Equal(t, fmt.Sprintf("%o one", mode), modeAndText(t, "real/target"))
		require.NoError(t, Withdraw("folder/link"))
		assert.NoFileExists(t, "real/target")
		require.NoError(t, WriteBytes("folder/link", []byte("two")))
		assert.Equal(t, fmt.Sprintf("%o two", mode), modeAndText(t, "real/target"))
	}
	entries, _ := os.ReadDir("real")
	assert.Len(t, entries, 2)

	require.NoError(t, os.Symlink("later", "run"))
	require.NoError(t, MakeFolder("run/"))
	assert.DirExists(t, "later")
	require.NoError(t, os.Symlink("loop", "loop"))
	assert.Error(t, WriteBytes("loop", nil))
}

func TestPipesAndDescriptorsAreWrittenToNotReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, syscall.Mkfifo("pipe", 0o600))
	reader, err := os.OpenFile("pipe", os.O_RDONLY|syscall.O_NONBLOCK, 0)
	require.NoError(t, err)
	require.NoError(t, WriteBytes("pipe", []byte("piped")))
	text, _ := io.ReadAll(reader)
	assert.Equal(t, "piped", string(text))

	log, err := os.OpenFile("log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	require.NoError(t, err)
	fmt.Fprint(log, "before ")
	require.NoError(t, WriteBytes(fmt.Sprint("/dev/fd/", log.Fd()), []byte("report")))
	fmt.Fprint(log, " after")
	assert.Equal(t, "600 before report after", modeAndText(t, "log"))
}
