package mpi

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/gomca/gomca/internal/runtime/observe"
)

// ReadShare returns this rank's share of a text file, whatever the view. The shares
// are about equal, end at line ends, and in the order of the ranks make up the file.
// It is collective.
func (f *File) ReadShare() ([]byte, error) {
	defer observe.Begin().End()
	return f.inner().ReadShare()
}

// ReadLines returns the lines in this rank's [File.ReadShare] of a file, without
// their LF or CRLF, and without a byte-order mark. It is collective.
func (c *Comm) ReadLines(path string) ([]string, error) {
	defer observe.Begin().End()
	f, err := c.OpenFile(path, ModeReadOnly)
	if err != nil {
		return nil, err
	}
	share, err := f.ReadShare()
	err = cmp.Or(err, f.Close())
	if err != nil {
		return nil, err
	}
	if c.Rank() == 0 {
		share = bytes.TrimPrefix(share, []byte("\ufeff"))
	}
	lines := make([]string, 0, bytes.Count(share, []byte("\n"))+1)
	for line := range strings.Lines(string(share)) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return lines, nil
}

// WriteFile creates or empties a file, and writes every rank's data in the order of
// the ranks. It is collective, and returns when the data is on disk.
func (c *Comm) WriteFile(path string, data []byte) error {
	defer observe.Begin().End()
	f, err := c.OpenFile(path, ModeWriteOnly|ModeCreate|ModeTruncate)
	if err != nil {
		return err
	}
	_, err = FileWriteAll(f, data, SharedPointer)
	return cmp.Or(err, f.Close())
}
