package inputs

import (
	"bytes"
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/ruleprobe/ruleprobe/traces"
)

// source is a suite's trace entry: a path, or a built-in's text.
type source struct {
	path    string
	builtin []byte
	options traces.Options
}

// pass is one reading of all the sources.
type pass struct {
	traces.Batch
	unusedSystem error
}

func (in *Inputs) stream(p *pass) iter.Seq2[*traces.Trace, error] {
	return func(yield func(*traces.Trace, error) bool) {
		*p = pass{}
		for _, s := range in.sources {
			s.options.Batch = &p.Batch
			all := traces.Read(s.path, s.options)
			if s.builtin != nil {
				all = traces.Decode(s.path, bytes.NewReader(s.builtin), s.options)
			}
			for t, err := range all {
				if !yield(t, err) {
					return
				}
			}
			p.unusedSystem = cmp.Or(p.unusedSystem, p.CheckSystem())
		}
	}
}

// noteSideFiles adds to the inputs the files that show only once the traces have been read.
func (in *Inputs) noteSideFiles(p *pass) error {
	noted := map[string]bool{}
	for _, f := range in.files {
		noted[f.path] = true
	}
	return in.note(slices.DeleteFunc(p.SideFiles(), func(path string) bool { return noted[path] })...)
}

// HasContent reports whether the inputs are those of a manifest, wherever they now lie. The first release's names no side files.
func (in *Inputs) HasContent(recorded map[string]string) (bool, error) {
	digests, err := in.Digests()
	if err == nil && len(recorded) > len(digests) {
		p := &pass{}
		in.stream(p)(func(*traces.Trace, error) bool { return true })
		if err = in.noteSideFiles(p); err == nil {
			digests, err = in.Digests()
		}
	}
	return slices.Equal(slices.Sorted(maps.Values(digests)), slices.Sorted(maps.Values(recorded))), err
}
