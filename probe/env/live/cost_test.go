package live

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkCommand takes turns with bare bubblewrap, which has no limits and finds no changes, so that both meet the same load.
func BenchmarkCommand(b *testing.B) {
	const rounds, command = 300, "echo line >> a.txt"
	for _, files := range []int{200, 20_000} {
		b.Run(fmt.Sprint(files, "files"), func(b *testing.B) {
			p, folder := play(b, Sandbox{}, "", ballast(files)), b.TempDir()
			var ours, bare time.Duration
			for range b.N * rounds {
				began := time.Now()
				require.Len(b, p.run(command).Changes, 1)
				between := time.Now()
				output, err := exec.Command("bwrap", "--unshare-all", "--die-with-parent", "--ro-bind", "/usr", "/usr", "--symlink", "usr/lib", "/lib", "--symlink", "usr/lib64", "/lib64",
					"--proc", "/proc", "--dev", "/dev", "--bind", folder, "/workspace", "--chdir", "/workspace", "/usr/bin/bash", "-c", command).CombinedOutput()
				require.NoError(b, err, "%s", output)
				ours, bare = ours+between.Sub(began), bare+time.Since(between)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(ours)/float64(bare), "times-bare")
			b.ReportMetric(ours.Seconds()*1000/float64(b.N*rounds), "ms/command")
			if float64(ours) > 1.5*float64(bare) {
				b.Errorf("a command costs %.2f times bare bubblewrap, and may cost 1.5", float64(ours)/float64(bare))
			}
		})
	}
}
