package file

import (
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/gomca/gomca/internal/objects/errclass"
	"github.com/gomca/gomca/internal/objects/info"
)

// hints tune collective accesses. They are rank 0's, on every rank.
type hints struct {
	buffering   buffering
	window      int // the most bytes in one request of an aggregator
	aggregators int
}

type buffering int

const (
	automatic buffering = iota
	always
	never
)

var bufferings = []string{automatic: "automatic", always: "true", never: "false"}

const (
	// A local window stays in a processor's cache between its assembly and its write.
	localWindow, remoteWindow = 512 << 10, 16 << 20
	maxWindow                 = 1 << 30
	// maxLocalAggregators bounds the messages of a round on a large host.
	maxLocalAggregators = 16
)

func (f *File) defaultHints() hints {
	if f.local {
		return hints{window: localWindow, aggregators: min(f.ranks(), maxLocalAggregators)}
	}
	h := hints{window: remoteWindow}
	for _, rankOnHost := range f.hosts {
		if rankOnHost == 0 {
			h.aggregators++
		}
	}
	return h
}

func hint(given *info.Info, key string) string {
	value, _ := given.Get(key)
	return strings.ToLower(strings.TrimSpace(value))
}

// with takes the hints that it can use. MPI has the others ignored, and Info shows which hold.
func (h hints) with(given *info.Info, ranks int) hints {
	if i := slices.Index(bufferings, hint(given, "collective_buffering")); i >= 0 {
		h.buffering = buffering(i)
	}
	if n, err := strconv.Atoi(hint(given, "cb_buffer_size")); err == nil && n > 0 {
		h.window = min(n, maxWindow)
	}
	if n, err := strconv.Atoi(hint(given, "cb_nodes")); err == nil && n > 0 {
		h.aggregators = min(n, ranks)
	}
	return h
}

// permissionsOf refuses a bad hint, since the default might let others read the file.
func permissionsOf(given *info.Info) (fs.FileMode, error) {
	text := hint(given, "file_perm")
	if text == "" {
		return 0o666, nil
	}
	permissions, err := strconv.ParseUint(text, 8, 9)
	if err != nil {
		return 0, errclass.InfoValue.Errorf("invalid value: file_perm is %q, and must be octal, such as 0640", text)
	}
	return fs.FileMode(permissions), nil
}

// SetInfo changes the hints that are given. It is collective.
func (f *File) SetInfo(given *info.Info) error {
	if err := f.enterCollective(); err != nil {
		return err
	}
	f.mu.Lock()
	agreed := []hints{f.hints.with(given, f.ranks())}
	f.mu.Unlock()
	if err := bcast(f.team, agreed, 0); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hints = agreed[0]
	return nil
}

// Info returns the hints that are in use.
func (f *File) Info() ([]info.Entry, error) {
	if err := f.lock(); err != nil {
		return nil, err
	}
	defer f.mu.Unlock()
	return []info.Entry{
		{Key: "filename", Value: f.path},
		{Key: "collective_buffering", Value: bufferings[f.hints.buffering]},
		{Key: "cb_buffer_size", Value: strconv.Itoa(f.hints.window)},
		{Key: "cb_nodes", Value: strconv.Itoa(f.hints.aggregators)},
	}, nil
}
