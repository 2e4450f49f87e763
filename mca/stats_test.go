package mca

import (
	"slices"
	"sync"
	"testing"
)

func TestStatsAreNamedSummedAndSorted(t *testing.T) {
	var engine sync.Mutex
	all := NewStats()
	tcp := all.Under("btl_tcp")
	tcp.Counter("retries", "Again.").Add(2)
	tcp.Counter("retries", "Again.").Add(3)
	tcp.Gauge("links", "Open.", func() uint64 {
		if engine.TryLock() {
			t.Error("a gauge is read with the engine unlocked")
		}
		return 7
	})
	all.Under("btl_a").Include(func() []Statistic { return []Statistic{{Name: "time", Kind: StatNanoseconds, Value: 9}} })
	want := []Statistic{{"btl_a_time", "", StatNanoseconds, 9}, {"btl_tcp_links", "Open.", StatGauge, 7}, {"btl_tcp_retries", "Again.", StatCounter, 5}}
	for range 2 {
		if got := all.Read(&engine); !slices.Equal(got, want) {
			t.Errorf("got %v", got)
		}
	}
	var none Stats
	none.Counter("lost", "").Add(1)
	if got := none.Read(&engine); got != nil {
		t.Errorf("the zero Stats has %v", got)
	}
}
