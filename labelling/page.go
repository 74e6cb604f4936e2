package labelling

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/labelfile"
	"github.com/ruleprobe/ruleprobe/labelling/internal/material"
	"github.com/ruleprobe/ruleprobe/labelling/internal/raterpage"
	"github.com/ruleprobe/ruleprobe/labelling/internal/regrade"
	"github.com/ruleprobe/ruleprobe/sweep"
)

// Rater says who rates what.
type Rater struct {
	// Name is also that of the rater's files, which are in Folder.
	Name, Folder string
	// Rules are the ids to ask about, as for [Labeller.Suggest].
	Rules []string
	// Proposed asks only about the steps that a rule's predicates or a model's labels propose.
	Proposed bool
	// Sample has no Run if there are no probe answers to grade.
	Sample Sample
}

// Page is one rater's page. It checks neither host nor origin, so it must be served behind loopback's guard.
type Page struct {
	http.Handler
	// Closer lets another page have the rater's files.
	io.Closer
	// File is where the rater's labels are saved.
	File     string
	Warnings []string
}

// Open claims the rater's files.
func (r Rater) Open(ctx context.Context, suite *sweep.Suite) (_ *Page, err error) {
	o := raterpage.Options{Rater: r.Name, Folder: r.Folder, Proposed: r.Proposed, Policy: labelfile.Policy(suite.LabelPolicy), Others: existing(suite.Labels)}
	if o.Material, err = material.Load(ctx, suite, r.Rules...); err != nil {
		return nil, err
	}
	if r.Sample.Run != "" {
		if o.Sample, err = regrade.Draw(r.Sample.Run, r.Sample.Size, r.Sample.Seed); err != nil {
			return nil, err
		}
	}
	p, err := raterpage.Open(o)
	if err != nil {
		return nil, err
	}
	return &Page{Handler: p.Handler(), Closer: p, File: p.Path(), Warnings: append(p.Warnings, warnIfUnlisted(suite, p.Path())...)}, nil
}

// existing passes over the files that a suite lists ahead of their raters' first decisions.
func existing(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Stat(path)
		return errors.Is(err, os.ErrNotExist)
	})
}
