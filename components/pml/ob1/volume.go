package ob1

// SentAtMost bounds the bytes of all messages so far. It follows from the credit, so that
// a short message need not be counted, and is too much by messageCost for each of those.
func (m *module) SentAtMost() (bytes int64) {
	for i := range m.peers {
		bytes += int64(m.creditShare - m.peers[i].credit)
	}
	return bytes + m.settled
}
