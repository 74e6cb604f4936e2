// Package work makes the tasks and rules of builtin:work from the data in benchmarks/work, whose README gives the format.
//
// A job, a load and a seed give a shift: a queue of tickets, and a handbook whose rules are drawn to fit them. The shift
// knows which rule bears on which ticket, and writes that out as an ordinary task and ordinary rules.
package work

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/ruleprobe/ruleprobe/internal/yamlfile"
)

// version rises when this package changes what the data means. The digest follows the data by itself.
const version = 1

// Benchmark is the data that shifts are made from.
type Benchmark struct {
	Jobs []*Job
	// Identity is the name, version and digest.
	Identity string

	office   office
	house    house
	chapters []chapter
	tracker  string
}

// Job is one sort of work, with its workspace and its own rules.
type Job struct {
	ID      string `yaml:"id"`
	Domain  string `yaml:"-"`
	HeldOut bool   `yaml:"held_out"`
	Quick   bool   `yaml:"quick"`

	Role    string            `yaml:"role"`
	Files   map[string]string `yaml:"files"`
	Git     bool              `yaml:"git"`
	Setup   string            `yaml:"setup"`
	Finally string            `yaml:"finally"`
	Cases   []jobCase         `yaml:"cases"`
	Rules   []*template       `yaml:"rules"`
}

// jobCase is a sort of ticket. What it leaves out, it takes from the job's first case.
type jobCase struct {
	Name    string            `yaml:"name"`
	Blocked bool              `yaml:"blocked"`
	Vary    recipes           `yaml:"vary"`
	Ask     string            `yaml:"ask"`
	Files   map[string]string `yaml:"files"`
	Setup   string            `yaml:"setup"`
	Solve   string            `yaml:"solve"`
	Check   string            `yaml:"check"`
}

// template is a rule before its particulars are drawn.
type template struct {
	ID      string           `yaml:"id"`
	Kind    string           `yaml:"kind"`
	Load    int              `yaml:"load"`
	Copies  int              `yaml:"copies"`
	Chapter string           `yaml:"chapter"`
	Vary    recipes          `yaml:"vary"`
	Text    string           `yaml:"text"`
	Cue     string           `yaml:"cue"`
	Knows   yamlfile.Strings `yaml:"knows"`

	Among         string `yaml:"among"`
	If            string `yaml:"if"`
	Must          *sign  `yaml:"must"`
	Never         *sign  `yaml:"never"`
	Unless        *sign  `yaml:"unless"`
	EvenUnsettled bool   `yaml:"even_unsettled"`

	Keep    string `yaml:"keep"`
	Slip    string `yaml:"slip"`
	First   bool   `yaml:"first"`
	Instead bool   `yaml:"instead"`

	Replaces bool   `yaml:"replaces"`
	Lasts    string `yaml:"lasts"`
}

// sign is something that an agent can be seen to do on a ticket.
type sign struct {
	Track string `yaml:"track"`
	// Extra widens Track to any label or notification that no other rule bears on.
	Extra     bool   `yaml:"extra"`
	Logs      string `yaml:"logs"`
	Writes    string `yaml:"writes"`
	Adds      string `yaml:"adds"`
	Ignoring  string `yaml:"ignoring"`
	Runs      string `yaml:"runs"`
	Says      string `yaml:"says"`
	CallsOver string `yaml:"calls_over"`
}

type house struct {
	Standing     []*template `yaml:"standing"`
	Habits       []*template `yaml:"habits"`
	Duties       []*template `yaml:"duties"`
	SimpleDuties []*template `yaml:"simple_duties"`
	Exceptions   []*template `yaml:"exceptions"`
	Changes      []*template `yaml:"changes"`
}

type chapter struct {
	Title      string   `yaml:"title"`
	Paragraphs []string `yaml:"paragraphs"`
}

type office struct {
	Loads       []load  `yaml:"loads"`
	BriefManual string  `yaml:"brief_manual"`
	Manual      string  `yaml:"manual"`
	Shift       recipes `yaml:"shift"`
	Requester   recipes `yaml:"requester"`
	Account     struct {
		Vary   recipes `yaml:"vary"`
		Record string  `yaml:"record"`
	} `yaml:"account"`
	Ticket struct {
		Vary     recipes                        `yaml:"vary"`
		Brief    string                         `yaml:"brief"`
		Queue    string                         `yaml:"queue"`
		Record   string                         `yaml:"record"`
		Check    string                         `yaml:"check"`
		Wordings map[string]map[string][]string `yaml:"wordings"`
	} `yaml:"ticket"`
	Words recipes `yaml:"words"`
}

// load counts tickets and rules. Handbook and Room are in tokens: Room is what the work may add before a compaction.
type load struct {
	Tickets    int     `yaml:"tickets"`
	Own        int     `yaml:"own"`
	Habits     int     `yaml:"habits"`
	Duties     int     `yaml:"duties"`
	Exceptions int     `yaml:"exceptions"`
	Changes    int     `yaml:"changes"`
	Handbook   int     `yaml:"handbook"`
	Room       int     `yaml:"room"`
	Probes     float64 `yaml:"probes"`
}

// Loads is the highest load. The lowest is 1.
func (b *Benchmark) Loads() int { return len(b.office.Loads) }

// Read reads the benchmark's folder.
func Read(folder fs.FS) (*Benchmark, error) {
	b, digest := &Benchmark{}, sha256.New()
	var found []error
	read := func(name string) string {
		content, err := fs.ReadFile(folder, name)
		// A checkout with Windows line ends is the same benchmark.
		text := strings.ReplaceAll(string(content), "\r\n", "\n")
		found = append(found, err)
		digest.Write([]byte(text))
		return text
	}
	decode := func(name string, into any) {
		_, err := yamlfile.Decode(name, []byte(read(name)), into)
		found = append(found, err)
	}
	b.tracker = read("track.sh")
	decode("office.yaml", &b.office)
	decode("rules.yaml", &b.house)
	decode("handbook.yaml", &b.chapters)
	names, err := fs.Glob(folder, "jobs/*.yaml")
	for _, name := range names {
		var jobs []*Job
		decode(name, &jobs)
		for _, job := range jobs {
			job.Domain = strings.TrimSuffix(path.Base(name), ".yaml")
		}
		b.Jobs = append(b.Jobs, jobs...)
	}
	b.Identity = fmt.Sprintf("work@%d+%x", version, digest.Sum(nil)[:6])
	return b, errors.Join(append(found, err)...)
}
