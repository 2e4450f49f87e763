package ob1

import "github.com/gomca/gomca/mca"

// declareStats offers the lengths of the queues. They are counted when asked for, so that a message pays nothing.
func (m *module) declareStats(stats mca.Stats) {
	stats.Gauge("unexpected_messages", "Messages that have arrived, and that no receive has matched.", func() (n uint64) {
		for range m.Unmatched() {
			n++
		}
		return n
	})
	stats.Gauge("unexpected_bytes", "The whole length of the unexpected messages, of which the long ones are only announced.", func() (n uint64) {
		for _, size := range m.Unmatched() {
			n += uint64(size)
		}
		return n
	})
	stats.Gauge("posted_receives", "Receives that no message has matched.", func() (n uint64) {
		for range m.posted.all {
			n++
		}
		return n
	})
}
