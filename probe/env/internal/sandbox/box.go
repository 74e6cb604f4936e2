package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// nobody is the user that programs run as under root, which is exempt from the limit on processes.
const nobody = 65534

const boxPrefix = "ruleprobe-sandbox-"

// etcFiles stand in for the host's, which would name its users.
var etcFiles = map[string]string{
	"passwd":      "agent:x:1000:1000::/tmp:/bin/bash\n",
	"group":       "agent:x:1000:\n",
	"hosts":       "127.0.0.1 localhost sandbox\n",
	"gitconfig":   "[user]\nname = Agent\nemail = agent@example.com\n[init]\ndefaultBranch = main\n",
	"ld.so.cache": "",
}

// Box is a set of folders, and the means to run programs in them. Only the folders last from one program to the next.
type Box struct {
	Config
	// Files holds the folders Workspace, Temp and State, and Task is the folder of that name. Both are the host's paths.
	Files, Task string

	folder string
	lock   *flock.Flock
	mounts []string
	env    []string
}

// New makes an empty box.
func New(c Config) (*Box, error) {
	folder, err := os.MkdirTemp("", boxPrefix)
	if err != nil {
		return nil, err
	}
	b := &Box{Config: c.WithDefaults(), folder: folder, Files: filepath.Join(folder, "files"), Task: filepath.Join(folder, "task")}
	if err := errors.Join(b.hold(), b.furnish(), b.layOut()); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

// hold marks the box as in use. The mark gets its name only once it is locked, so Tidy never takes a new box for a stale one.
func (b *Box) hold() error {
	b.lock = flock.New(filepath.Join(b.folder, "new"))
	if err := b.lock.Lock(); err != nil {
		return err
	}
	return os.Rename(b.lock.Path(), filepath.Join(b.folder, "lock"))
}

func (b *Box) furnish() error {
	for _, name := range []string{"files", "files" + Workspace, "files" + Temp, "files" + State, "task", "etc", "etc/alternatives"} {
		path := filepath.Join(b.folder, name)
		if err := errors.Join(os.Mkdir(path, 0o755), os.Chown(path, Owner(), Owner())); err != nil {
			return err
		}
	}
	for name, text := range etcFiles {
		path := filepath.Join(b.folder, "etc", name)
		if err := errors.Join(os.WriteFile(path, []byte(text), 0o600), os.Chown(path, Owner(), Owner())); err != nil {
			return err
		}
	}
	if Owner() < 0 {
		return nil
	}
	return errors.Join(os.Chown(b.folder, -1, Owner()), os.Chmod(b.folder, 0o710))
}

// Owner is the user and group that the box's files must belong to, or -1 if that is the caller.
func Owner() int {
	if os.Geteuid() == 0 {
		return nobody
	}
	return -1
}

func (b *Box) layOut() error {
	b.mounts = []string{
		"--unshare-all", "--unshare-user", "--disable-userns", "--uid", "1000", "--gid", "1000", "--hostname", "sandbox",
		// As the first process ends, the kernel ends all others, so nothing is still writing when the files are read.
		"--as-pid-1", "--die-with-parent", "--new-session",
		"--ro-bind", "/usr", "/usr", "--ro-bind", filepath.Join(b.folder, "etc"), "/etc",
		"--ro-bind-try", "/etc/alternatives", "/etc/alternatives", "--ro-bind-try", "/etc/ld.so.cache", "/etc/ld.so.cache",
		"--proc", "/proc", "--dev", "/dev", "--size", fmt.Sprint(64 * megabyte), "--tmpfs", "/dev/shm", "--remount-ro", "/dev",
		"--bind", b.Files + Workspace, Workspace, "--bind", b.Files + Temp, Temp, "--chdir", Workspace,
	}
	for _, path := range []string{"/bin", "/sbin", "/lib", "/lib64"} {
		if target, err := os.Readlink(path); err == nil {
			b.mounts = append(b.mounts, "--symlink", target, path)
		} else {
			b.mounts = append(b.mounts, "--ro-bind-try", path, path)
		}
	}
	var searched []string
	for _, given := range b.ReadOnly {
		path, err := filepath.Abs(given)
		if err != nil {
			return err
		}
		b.mounts, searched = append(b.mounts, "--ro-bind", path, path), append(searched, filepath.Join(path, "bin"))
	}
	b.env = settings(map[string]string{
		"PATH": strings.Join(append(searched, "/usr/local/bin", "/usr/bin", "/bin"), ":"),
		"HOME": Temp, "USER": "agent", "LANG": "C.UTF-8", "TZ": "UTC", "TERM": "dumb",
		// Bytecode would show as a write of every command that imports a module.
		"PYTHONDONTWRITEBYTECODE": "1",
	}, b.Env)
	return nil
}

// settings has bubblewrap set the variables, so that they cannot act on bubblewrap itself, which runs on the host.
func settings(layers ...map[string]string) (args []string) {
	for _, variables := range layers {
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			args = append(args, "--setenv", name, variables[name])
		}
	}
	return args
}

// command returns a bash that runs script within the limits. A trusted one also sees State and Task.
func (b *Box) command(trusted bool, env map[string]string, script string, args ...string) *exec.Cmd {
	var hidden []string
	if trusted {
		hidden = []string{"--bind", b.Files + State, State, "--ro-bind", b.Task, Task}
	}
	// A file may pass the workspace's limit by a little, so that the measure of the workspace is what stops it.
	limits := fmt.Sprintf("ulimit -c 0 -u %d -d %d -f %d || exit; ", b.Processes, b.MemoryMB*1024, (b.WorkspaceMB+1)*1024)
	cmd := exec.Command("bwrap", slices.Concat(b.mounts, hidden, b.env, settings(env),
		[]string{"--remount-ro", "/", "--info-fd", "3", "--", "/bin/bash", "-c", limits + script, "bash"}, args)...)
	cmd.Env, cmd.Dir, cmd.SysProcAttr = []string{}, "/", apart()
	return cmd
}

// Close removes the box.
func (b *Box) Close() error { return errors.Join(remove(b.folder), b.lock.Close()) }

func remove(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	// A command may have taken away its own right to a folder.
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(folder)
}

// Tidy removes the boxes that this user's killed runs have left.
func Tidy() {
	folders, _ := filepath.Glob(filepath.Join(os.TempDir(), boxPrefix+"*"))
	for _, folder := range folders {
		if info, err := os.Lstat(folder); err != nil || !info.IsDir() || !isOwn(info) {
			continue
		}
		lock := flock.New(filepath.Join(folder, "lock"), flock.SetFlag(os.O_RDONLY))
		if stale, _ := lock.TryLock(); stale {
			_ = remove(folder)
		}
		_ = lock.Close()
	}
}
