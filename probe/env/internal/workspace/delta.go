package workspace

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"github.com/klauspost/compress/snappy"
)

// edit is one entry of a delta. Journals hold these, so the names of the fields must not change.
type edit struct {
	Name     string
	Gone     bool
	Mode     fs.FileMode
	Modified int64
	// Rewrites means that Data is the new content or target.
	Rewrites bool
	Data     []byte
}

// delta is nil if nothing changed. Deletions come first, and a folder before what it holds.
func (s *scan) delta() ([]byte, error) {
	var edits []edit
	for _, d := range s.gone {
		edits = append(edits, edit{Name: d.name, Gone: true})
	}
	for _, d := range s.other {
		e := edit{Name: d.name, Mode: d.now.mode, Modified: d.now.stamp.modified}
		if e.Rewrites = d.was == nil || !bytes.Equal(d.before, d.now.data); e.Rewrites {
			e.Data = d.now.data
		}
		edits = append(edits, e)
	}
	if edits == nil {
		return nil, nil
	}
	var encoded bytes.Buffer
	err := gob.NewEncoder(&encoded).Encode(edits)
	return snappy.Encode(nil, encoded.Bytes()), err
}

// Apply makes the changes that a Scan found. The next Scan finds them again.
func (t *Tree) Apply(delta []byte) error {
	if len(delta) == 0 {
		return nil
	}
	var edits []edit
	encoded, err := snappy.Decode(nil, delta)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&edits)
	}
	for i := 0; err == nil && i < len(edits); i++ {
		err = t.apply(edits[i])
	}
	if err != nil {
		return fmt.Errorf("restoring a workspace: %w", err)
	}
	return nil
}

// apply leaves out pipes and sockets, which mean nothing once their programs have ended.
func (t *Tree) apply(e edit) error {
	switch kind := e.Mode.Type(); {
	case e.Gone:
		return t.reaching(e.Name, func() error { return t.root.RemoveAll(e.Name) })
	case kind == fs.ModeSymlink && e.Rewrites:
		return t.reaching(e.Name, func() error {
			return errors.Join(t.root.RemoveAll(e.Name), t.root.Symlink(string(e.Data), e.Name), t.root.Lchown(e.Name, t.owner, t.owner))
		})
	case kind != 0 && kind != fs.ModeDir:
		return nil
	}
	err := t.reaching(e.Name, func() (err error) {
		if e.Mode.IsDir() {
			return t.root.MkdirAll(e.Name, 0o700)
		} else if e.Rewrites {
			err = t.root.WriteFile(e.Name, e.Data, 0o600)
		}
		return errors.Join(err, t.root.Chtimes(e.Name, time.Time{}, time.Unix(0, e.Modified)))
	})
	if err != nil {
		return err
	}
	return t.reaching(path.Dir(e.Name), func() error {
		return errors.Join(t.root.Lchown(e.Name, t.owner, t.owner), t.root.Chmod(e.Name, e.Mode.Perm()))
	})
}
