package traces

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"os"

	"github.com/ruleprobe/ruleprobe/internal/mistake"
	"github.com/ruleprobe/ruleprobe/internal/textfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/harbor"
	"github.com/ruleprobe/ruleprobe/traces/internal/logfile"
	"github.com/ruleprobe/ruleprobe/traces/internal/openhands"
	"github.com/ruleprobe/ruleprobe/traces/internal/trace"
)

// Options supply what the files do not say.
type Options struct {
	// Model and Scaffold replace those of the traces.
	Model, Scaffold string
	// System is the system prompt of traces that have none. Where a trace holds only part of its own, as
	// tau2-bench holds the policy, that part replaces "{domain_policy}", or else follows unless System has it.
	System string
	// Instructions are given to the traces that do not hold their own copy, where their agent puts them.
	Instructions []InstructionFile
	// Tools is the tool list of traces that have none.
	Tools *Toolset
	// Tags are added to those of the traces, and win over them.
	Tags map[string]string
	// Readers are tried before the built-in formats.
	Readers []Reader
	// Batch, if set, is shared with other reads. Otherwise a step counts once within this one.
	Batch *Batch

	instructor *instructor
}

func (o Options) withBatch() Options {
	if o.Batch == nil {
		o.Batch = &Batch{}
	}
	if len(o.Instructions) > 0 {
		o.instructor = newInstructor(o.Instructions)
	}
	return o
}

// Reader adds a format. Its traces are given ids, linked calls and Options like any other.
type Reader interface {
	// Name is the format's name in Source.
	Name() string
	// Recognise is shown the first 64 KiB of a file, decompressed and in UTF-8.
	Recognise(head []byte) bool
	// Read streams the traces of a file. It must not call their methods, since they are yet to be completed.
	Read(name string, r io.Reader) iter.Seq2[*Trace, error]
}

const headSize = 1 << 16

// Read streams the traces of a file, a folder or a glob, in a fixed order. Formats are told by content.
// Files that hold no traces are passed over in a folder or glob, and named by Batch.Warnings. Damaged ones are errors.
// After an error it goes on if the caller does.
func Read(pattern string, o Options) iter.Seq2[*Trace, error] {
	return func(yield func(*Trace, error) bool) {
		paths, named, err := expand(pattern)
		if err != nil {
			yield(nil, err)
			return
		}
		found, o := false, o.withBatch()
		for _, path := range paths {
			read := false
			for t, err := range readFile(path, named, o) {
				if !named && errors.Is(err, errNotTraces) {
					continue
				}
				if found, read = true, true; !yield(t, err) {
					return
				}
			}
			if !read && !harbor.IsJobsOwn(path) {
				o.Batch.unread = append(o.Batch.unread, path)
			}
		}
		if !found && !named {
			yield(nil, mistake.At(pattern, 0, "no traces were found there"))
		}
	}
}

func readFile(path string, named bool, o Options) iter.Seq2[*Trace, error] {
	return func(yield func(*Trace, error) bool) {
		r := &reading{file: &logfile.File{Name: path, OnDisk: true, Named: named}, finisher: finisher{Options: o}, yield: yield}
		var err error
		if r.trial, err = harbor.Find(path); err != nil {
			yield(nil, err)
			return
		}
		if openhands.FolderFiles(path) != nil {
			r.emitDraft(openhands.ReadFolder(r.file))
			return
		}
		file, err := os.Open(path)
		if err != nil {
			yield(nil, textfile.Mistake(path, err))
			return
		}
		defer func() { _ = file.Close() }()
		r.decode(file)
	}
}

// Decode is Read for the content of one file. It opens no side files.
func Decode(name string, r io.Reader, o Options) iter.Seq2[*Trace, error] {
	return func(yield func(*Trace, error) bool) {
		(&reading{file: &logfile.File{Name: name, Named: true}, finisher: finisher{Options: o.withBatch()}, yield: yield}).decode(r)
	}
}

// reading is that of one file.
type reading struct {
	finisher
	file  *logfile.File
	trial *harbor.Trial
	yield func(*Trace, error) bool
}

func (r *reading) decode(source io.Reader) {
	text, err := textfile.NewReader(r.file.Name, source)
	if err != nil {
		r.yield(nil, err)
		return
	}
	defer func() { _ = text.Close() }()
	in := bufio.NewReaderSize(&stickyError{Reader: text}, headSize)
	head, _ := in.Peek(headSize)
	for _, reader := range r.Readers {
		if reader.Recognise(head) {
			reader.Read(r.file.Name, in)(func(t *Trace, err error) bool {
				if err == nil {
					t.Source.File, t.Source.Format = r.file.Name, reader.Name()
				}
				return r.emit(t, reader.Name(), err)
			})
			return
		}
	}
	drafts(r.file, source, in, head)(r.emitDraft)
	r.Batch.LostCalls, r.Batch.SideCalls = r.Batch.LostCalls+r.file.LostCalls, r.Batch.SideCalls+r.file.SideCalls
}

func (r *reading) emitDraft(d *trace.Draft, err error) bool {
	if err != nil {
		return r.emit(nil, "", err)
	}
	r.Batch.noteSides(r.file.Sides)
	if r.file.Sides = nil; r.trial != nil {
		r.trial.Describe(d)
	}
	return r.emit(d.Finish(r.file.Name), d.Stem, nil)
}

func (r *reading) emit(t *Trace, stem string, err error) bool {
	if err == nil {
		err = r.finish(t, stem)
	}
	if err != nil {
		return r.yield(nil, r.file.Mistake(0, err))
	}
	return r.yield(t, nil)
}

// stickyError repeats an error that a Peek would otherwise use up.
type stickyError struct {
	io.Reader
	err error
}

func (s *stickyError) Read(p []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.Reader.Read(p)
	}
	return n, s.err
}
