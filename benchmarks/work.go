package benchmarks

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ruleprobe/ruleprobe/benchmarks/internal/work"
	"github.com/ruleprobe/ruleprobe/internal/mistake"
)

//go:embed work/*.yaml work/jobs work/track.sh
var workFiles embed.FS

var workNames = []string{"work", "work-quick", "work-development", "work-held-out"}

// quickLoads is the highest load of work-quick, unless its name has one.
const quickLoads = 3

var readWork = sync.OnceValues(func() (*work.Benchmark, error) {
	folder, err := fs.Sub(workFiles, "work")
	if err != nil {
		return nil, err
	}
	return work.Read(folder)
})

func isWork(name string) bool {
	set, _, _ := strings.Cut(name, ":")
	return slices.Contains(workNames, set) || strings.HasPrefix(set, "work/")
}

// workOrders reads a name of the form SET[:LOAD][:unruled], where SET is one of workNames or work/JOB.
func workOrders(name string) (orders []work.Order, err error) {
	b, err := readWork()
	if err != nil {
		return nil, err
	}
	rest, unruled := strings.CutSuffix(name, ":unruled")
	set, dose, dosed := strings.Cut(rest, ":")
	lowest, highest := 1, b.Loads()
	if dosed {
		if lowest, err = strconv.Atoi(dose); err != nil || lowest < 1 || lowest > highest {
			return nil, fmt.Errorf("the load in builtin:%s must be a number from 1 to %d", name, highest)
		}
		highest = lowest
	} else if set == "work-quick" {
		highest = quickLoads
	}
	var singles []string
	for _, job := range b.Jobs {
		singles = append(singles, "work/"+job.ID)
		holds := map[string]bool{"work": true, "work-quick": job.Quick, "work-development": !job.HeldOut, "work-held-out": job.HeldOut, "work/" + job.ID: true}
		for load := lowest; holds[set] && load <= highest; load++ {
			orders = append(orders, work.Order{Job: job, Load: load, Unruled: unruled})
		}
	}
	if len(orders) == 0 {
		return nil, fmt.Errorf("there is no built-in %q%s", set, mistake.Choices(set, singles))
	}
	return orders, nil
}

func workSuite(name string) ([]byte, error) {
	if _, err := workOrders(name); err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "tasks: [%[1]q]\nrules: [%[1]q]\n", "builtin:"+name), nil
}

func openWork(name string, seed int64) (*Builtin, error) {
	orders, err := workOrders(name)
	if err != nil {
		return nil, err
	}
	b, _ := readWork() // workOrders has read it.
	builtin := &Builtin{}
	builtin.Suite, _ = workSuite(name)
	builtin.Tasks, builtin.Rules, err = b.Compile(orders, seed)
	return builtin, err
}
