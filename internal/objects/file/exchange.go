package file

import (
	"cmp"
	"math"
	"slices"

	"github.com/gomca/gomca/internal/elem"
	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/objects/datatype"
	"github.com/gomca/gomca/internal/objects/reduce"
	"github.com/gomca/gomca/internal/runtime/core"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/pml"
)

// A collective access of small pieces goes in two phases. The file is cut into
// windows, which are dealt to the aggregators in turn. In a round each aggregator
// has one window: every rank tells it where its own bytes lie in there, and they
// move by messages between the rank's buffer and the aggregator's copy of the
// window, which it reads or writes in as few requests as the holes allow.
//
//	file      | window 0 | window 1 | window 2 | window 3 | ...
//	goes to   | rank 0   | rank 1   | rank 0   | rank 1   |
//	          |       round 0       |       round 1       |

// summary describes the accesses of one rank, or of all.
type summary struct {
	from, to          int // offsets
	bytes, pieces     int
	spans             int // the sum of each rank's to - from, in units that keep it small
	failed, unordered int // numbers of ranks
}

const nowhere = math.MaxInt

var addSummaries = reduce.Of(func(a, b summary) summary {
	return summary{
		min(a.from, b.from), max(a.to, b.to), a.bytes + b.bytes, a.pieces + b.pieces, a.spans + b.spans,
		a.failed + b.failed, a.unordered + b.unordered,
	}
}, true)

func (t *transfer) summary() summary {
	s := summary{from: nowhere, bytes: t.to - t.from}
	switch {
	case t.Fault != nil:
		s.failed = 1
	case s.bytes == 0:
	case !t.view.tiling.Ascending():
		s.unordered = 1
	default:
		s.from, s.to = t.span()
		s.pieces = 1
		if s.to-s.from > s.bytes {
			s.pieces += s.bytes / t.view.tiling.Piece()
		}
		s.spans = (s.to - s.from) / localCosts.request
	}
	return s
}

const (
	// Pieces of these lengths are worth a request of their own.
	largeLocalPiece, largeRemotePiece = 32 << 10, 1 << 20
	// Reading the gaps costs less than an exchange until each byte is read this often.
	maxLocalRereads = 3
	// fewPieces, for each rank, take less time in the local cache than a round does.
	fewPieces = 4
)

// worthExchanging gives the same answer on every rank.
func (t *transfer) worthExchanging(all summary) bool {
	if all.unordered > 0 || all.bytes == 0 {
		return false
	}
	piece, windows := all.bytes/all.pieces, (all.to-all.from-1)/t.hints.window+1
	switch {
	case t.hints.buffering == always:
		return true
	case all.pieces < 2*windows: // there is nothing to join
		return false
	case !t.file.local:
		return piece < largeRemotePiece
	case all.pieces <= fewPieces*t.file.ranks():
		return false
	case t.Direction == Writing:
		return piece < largeLocalPiece
	}
	return piece < localCosts.request && all.spans > maxLocalRereads*((all.to-all.from)/localCosts.request+1)
}

// exchange is one rank's state in the rounds of an access.
type exchange struct {
	*transfer
	*scratch
	aggregators []int
	position    int      // up to which this rank's bytes have had their round
	shares      []share  // this rank's in the round, by aggregator
	told, heard []notice // by rank
	moved       int
	// failure is this aggregator's. It goes on with the rounds, so that no rank is left waiting.
	failure error
}

// share is the bytes that one rank has in one window.
type share struct {
	rank   int // at the other end
	runs   []datatype.Run
	buffer mca.Buffer
}

// notice is what each rank tells each other at the start of a round.
type notice struct {
	runs int // that it has in the other's window
	next int // the offset of its first byte after this round
}

func (t *transfer) exchange(all summary) (int, error) {
	ranks := t.file.ranks()
	x := exchange{
		transfer: t, scratch: scratches.Get().(*scratch), aggregators: t.file.aggregators(t.hints.aggregators),
		position: t.from, told: make([]notice, ranks), heard: make([]notice, ranks),
	}
	// A round has its place in the file, so that a window always goes to one aggregator.
	length := len(x.aggregators) * t.hints.window
	for next := all.from; next != nowhere; {
		if err := x.round(next - next%length); err != nil {
			return 0, err // a message may still use the scratch
		}
		next = slices.MinFunc(x.heard, func(a, b notice) int { return cmp.Compare(a.next, b.next) }).next
	}
	scratches.Put(x.scratch)
	if x.failure != nil {
		return 0, x.failure
	}
	return x.moved, nil
}

// aggregators picks n ranks, as evenly from the hosts as it can.
func (f *File) aggregators(n int) []int {
	ranks := make([]int, f.ranks())
	for i := range ranks {
		ranks[i] = i
	}
	slices.SortStableFunc(ranks, func(a, b int) int { return cmp.Compare(f.hosts[a], f.hosts[b]) })
	return ranks[:n]
}

// round moves the bytes in the windows from that offset on.
func (x *exchange) round(start int) error {
	x.divide(start)
	notices := coll.Call{Kind: coll.Alltoall, Send: bufferOf(x.told), Recv: bufferOf(x.heard)}
	if err := x.file.comm.Collective().Run(&notices); err != nil {
		return err
	}
	p2p := x.file.comm.P2P()
	var lists, data []core.Request
	var own share
	for _, s := range x.shares {
		if s.rank == x.file.rank() {
			own = s
			continue
		}
		lists = append(lists, p2p.Isend(elem.Bytes(s.runs), s.rank, tagRuns))
		data = append(data, x.beginData(x.Direction == Writing, s))
	}
	w := window{exchange: x, origin: start + slices.Index(x.aggregators, x.file.rank())*x.hints.window}
	err := w.serve(own)
	statuses := make([]core.Status, len(data))
	err = cmp.Or(err, core.WaitAll(lists, nil), core.WaitAll(data, statuses))
	if err != nil {
		return err
	}
	if x.Direction == Writing {
		w.write() // only now, since this rank's messages would stand still meanwhile
		x.moved = x.position - x.from
		return nil
	}
	for _, status := range statuses {
		x.moved += status.Count
	}
	return nil
}

// divide finds this rank's shares of a round.
func (x *exchange) divide(start int) {
	x.shares, x.runs = x.shares[:0], x.runs[:0]
	clear(x.told)
	for i, rank := range x.aggregators {
		origin := start + i*x.hints.window
		end := x.view.search(x.position, x.to, origin+x.hints.window)
		if end == x.position {
			continue
		}
		first := len(x.runs)
		x.runs = x.view.appendRuns(x.runs, x.position, end, origin)
		x.shares = append(x.shares, share{rank, x.runs[first:], sectionOf(x.buffer, x.position-x.from, end-x.position)})
		x.told[rank].runs = len(x.runs) - first
		x.position = end
	}
	next := nowhere
	if x.position < x.to {
		next = x.view.offset(x.position)
	}
	for rank := range x.told {
		x.told[rank].next = next
	}
}

func (x *exchange) beginData(sends bool, s share) core.Request {
	op := pml.Recv
	if sends {
		op = pml.Send
	}
	return x.file.comm.P2P().Begin(op, s.buffer, 1, s.rank, tagData)
}
