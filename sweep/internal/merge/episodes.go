package merge

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/ruleprobe/ruleprobe/internal/atomicfile"
	"github.com/ruleprobe/ruleprobe/sweep/internal/folder"
	"github.com/ruleprobe/ruleprobe/traces"
)

func (p *part) hasEpisodes() bool {
	info, err := os.Stat(p.file(folder.EpisodesFile))
	return err == nil && info.Size() > 0
}

// joinEpisodes takes each task's episodes from the part that gave its rows.
func (g *merger) joinEpisodes(f *folder.Folder) error {
	if !slices.ContainsFunc(g.used, (*part).hasEpisodes) {
		return nil
	}
	return atomicfile.Write(f.File(folder.EpisodesFile), func(w io.Writer) (err error) {
		for _, p := range g.used {
			if p.hasEpisodes() {
				err = errors.Join(err, g.copyEpisodes(p, w))
			}
		}
		return err
	})
}

func (g *merger) copyEpisodes(p *part, w io.Writer) error {
	for t, err := range traces.Read(p.file(folder.EpisodesFile), traces.Options{}) {
		if err == nil && g.owner[t.Task] == p {
			err = traces.Write(w, t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
