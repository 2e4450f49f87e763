package ob1

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomca/gomca/mca/pml"
)

// oracle is MPI's matching rule as the standard words it: two lists, searched
// from the oldest.
type oracle struct {
	posted     []*pml.Request
	unexpected []*message
}

func takeFirst[T any](list *[]*T, matches func(*T) bool) *T {
	i := slices.IndexFunc(*list, matches)
	if i < 0 {
		return nil
	}
	item := (*list)[i]
	*list = slices.Delete(*list, i, i+1)
	return item
}

func selects(pattern, message pml.Envelope) bool {
	return pattern.Context == message.Context && (pattern.Peer < 0 || pattern.Peer == message.Peer) && (pattern.Tag < 0 || pattern.Tag == message.Tag)
}

func TestMatcherAgreesWithLinearLists(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(seed, 0))
			tags, wild := 1+rng.Int32N(1<<rng.IntN(9)), rng.Float64()/2
			envelope := func() pml.Envelope {
				return pml.Envelope{Context: rng.Uint32N(2), Peer: rng.Int32N(3), Tag: rng.Int32N(tags)}
			}
			pattern := func() pml.Envelope {
				e := envelope()
				if rng.Float64() < wild {
					e.Peer = pml.AnySource
				}
				if rng.Float64() < wild {
					e.Tag = pml.AnyTag
				}
				return e
			}
			var m module
			var want oracle
			for step := range 4000 {
				arrivals := 0.25 + float64(step/500%2)/2 // by turns, each queue grows deep
				switch choice := rng.Float64(); {
				case choice < 0.03 && len(want.posted) > 0:
					r := want.posted[rng.IntN(len(want.posted))]
					takeFirst(&want.posted, func(p *pml.Request) bool { return p == r })
					if !m.posted.remove(r) || m.posted.remove(r) {
						t.Fatalf("step %d: a receive was not cancelled exactly once", step)
					}
				case choice < arrivals:
					a := arrival{envelope: envelope()}
					r := takeFirst(&want.posted, func(r *pml.Request) bool { return selects(r.Envelope, a.envelope) })
					if got := m.posted.take(a.envelope); got != r {
						t.Fatalf("step %d: message %v matched %+v, want %+v", step, a.envelope, got, r)
					}
					if r == nil {
						msg := m.unexpected.hold(&a, make([]byte, rng.IntN(40)))
						m.unexpected.add(msg)
						want.unexpected = append(want.unexpected, msg)
					}
				default:
					r := &pml.Request{Envelope: pattern()}
					i := slices.IndexFunc(want.unexpected, func(msg *message) bool { return selects(r.Envelope, msg.envelope) })
					got := m.unexpected.find(r.Envelope)
					switch {
					case slices.Index(want.unexpected, got) != i || (got == nil) != (i < 0):
						t.Fatalf("step %d: pattern %v did not find message %d", step, r.Envelope, i)
					case rng.IntN(5) == 0: // only a probe
					case got == nil && rng.IntN(5) == 0: // a direct wait that gives up
						m.posted.add(r)
						if rng.IntN(2) == 0 {
							m.posted.take(pml.Envelope{Context: 2})
						}
						m.posted.dropNewest(r)
					case got == nil:
						m.posted.add(r)
						want.posted = append(want.posted, r)
					default:
						m.unexpected.remove(got)
						m.unexpected.release(got)
						want.unexpected = slices.Delete(want.unexpected, i, i+1)
					}
				}
			}
		})
	}
}

// The cost of a match is the distance from a bucket to its home, which must not
// grow with the queue for the tags that programs use.
func TestLookupsStayShort(t *testing.T) {
	for _, stride := range []int32{1, 2, 10, 1000, 1024, 4096} {
		var q posted
		for i := range int32(100_000) {
			q.add(&pml.Request{Envelope: pml.Envelope{Peer: i % 4, Tag: i / 4 * stride}})
		}
		q.indexAll()
		distance := 0
		for i, b := range q.index.buckets {
			if b.first != nil {
				distance += (i - home(b.pattern, q.index.shift)) & (len(q.index.buckets) - 1)
			}
		}
		if mean := float64(distance) / float64(q.index.used); mean > 2 {
			t.Errorf("tags %d apart are on average %.1f buckets from home", stride, mean)
		}
	}
}

func BenchmarkMatchInReverse(b *testing.B) {
	requests := make([]pml.Request, 4000)
	var q posted
	for b.Loop() {
		for i := range requests {
			requests[i].Envelope.Tag = int32(i)
			q.add(&requests[i])
		}
		for i := range slices.Backward(requests) {
			if q.take(pml.Envelope{Tag: int32(i)}) != &requests[i] {
				b.Fatal("wrong match")
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(requests)), "ns/match")
}
