package basic

import "github.com/gomca/gomca/mca/coll"

// scan plans a Scan or an Exscan.
func scan(b *coll.Builder, send, recv coll.Span) {
	if b.Algorithm == Linear || auto(b) && b.Ranks <= 3 {
		scanLinear(b, send, recv)
	} else {
		scanDoubling(b, send, recv)
	}
	if b.Rank == 0 && b.Kind == coll.Scan {
		b.Copy(recv, send)
	}
	b.Wait()
}

func scanLinear(b *coll.Builder, send, recv coll.Span) {
	last, partial := b.Rank == b.Ranks-1, send
	switch {
	case b.Rank == 0:
	case b.Kind == coll.Exscan && last:
		b.Receive(b.Rank-1, recv)
	default:
		lower := b.Scratch(send)
		partial = running(b, send, recv)
		b.Receive(b.Rank-1, lower)
		b.Wait()
		b.Reduce(partial, lower, send)
		if b.Kind == coll.Exscan {
			b.Copy(recv, lower)
		}
	}
	if !last {
		b.Send(b.Rank+1, partial)
	}
}

// running returns room for a result that includes this rank's own operand.
func running(b *coll.Builder, send, recv coll.Span) coll.Span {
	if b.Kind == coll.Exscan {
		return b.Scratch(send)
	}
	return recv
}

// scanDoubling doubles the run of ranks, up to its own, that each has combined.
func scanDoubling(b *coll.Builder, send, recv coll.Span) {
	partial, run, lower := send, running(b, send, recv), b.Scratch(send)
	for distance := 1; distance < b.Ranks; distance *= 2 {
		if b.Rank+distance < b.Ranks {
			b.Send(b.Rank+distance, partial)
		}
		if b.Rank < distance {
			continue
		}
		b.Receive(b.Rank-distance, lower)
		b.Wait()
		b.Reduce(run, lower, partial)
		partial = run
		switch {
		case b.Kind == coll.Scan:
		case distance == 1:
			b.Copy(recv, lower)
		default:
			b.Reduce(recv, lower, recv)
		}
	}
}
