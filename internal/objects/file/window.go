package file

import (
	"cmp"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
)

// window is an aggregator's part in a round. On any other rank it has no shares.
type window struct {
	*exchange
	origin int     // the offset of memory in the file
	memory []byte  // from the first byte that any rank has in the window to the last
	wanted []share // by the ranks, with offsets in memory
}

// serve moves the ranks' bytes to the window, or reads it and moves them from it.
func (w *window) serve(own share) error {
	if err := w.collect(own); err != nil || len(w.wanted) == 0 {
		return err
	}
	present := len(w.memory)
	if w.Direction == Reading {
		var err error
		present, err = w.request(w.memory, w.origin)
		w.failure = cmp.Or(w.failure, err)
	}
	var data []core.Request
	var ownPlace mca.Buffer
	for _, s := range w.wanted {
		// The end of the file makes a message short, which is how its receiver learns of it.
		s.buffer = sectionOf(datatype.Over(w.memory, s.runs), 0, bytesBefore(s.runs, present))
		if s.rank == w.file.rank() {
			ownPlace = s.buffer
		} else {
			data = append(data, w.beginData(w.Direction == Reading, s))
		}
	}
	if w.Direction == Reading {
		w.copy(own.buffer, ownPlace, ownPlace.Size())
		w.moved += ownPlace.Size()
	} else {
		w.copy(ownPlace, own.buffer, ownPlace.Size())
	}
	return core.WaitAll(data, nil)
}

// collect receives the lists of runs, and makes the memory that they need.
func (w *window) collect(own share) error {
	var lists []core.Request
	for rank, heard := range w.heard {
		switch {
		case heard.runs == 0:
		case rank == w.file.rank():
			w.wanted = append(w.wanted, own)
		default:
			runs := make([]datatype.Run, heard.runs)
			w.wanted = append(w.wanted, share{rank: rank, runs: runs})
			lists = append(lists, w.file.comm.P2P().Irecv(elem.Bytes(runs), 1, rank, tagRuns))
		}
	}
	if err := core.WaitAll(lists, nil); err != nil || len(w.wanted) == 0 {
		return err
	}
	from, to := nowhere, 0
	for _, s := range w.wanted {
		from = min(from, s.runs[0].Offset)
		to = max(to, s.runs[len(s.runs)-1].End())
	}
	for _, s := range w.wanted {
		for i := range s.runs {
			s.runs[i].Offset -= from
		}
	}
	w.origin += from
	w.memory = sized(&w.window, to-from)
	return nil
}

func (w *window) copy(dst, src mca.Buffer, size int) {
	switch {
	case size == 0:
	case src.Layout == nil:
		dst.Write(src.Bytes[:size], 0)
	case dst.Layout == nil:
		src.Read(dst.Bytes[:size], 0)
	default:
		packed := sized(&w.packed, size)
		src.Read(packed, 0)
		dst.Write(packed, 0)
	}
}

// write stores what the ranks have given, and leaves the holes alone.
func (w *window) write() {
	w.covered.reset(len(w.memory))
	for _, s := range w.wanted {
		for _, r := range s.runs {
			w.covered.add(r)
		}
	}
	for from, to := range w.covered.ranges() {
		if w.failure != nil {
			return
		}
		_, w.failure = w.request(w.memory[from:to], w.origin+from)
	}
}
