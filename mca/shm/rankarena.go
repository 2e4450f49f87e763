package shm

import "os"

// RankArena is the arena of a rank, inside one of its plugins. The plugin cannot
// allocate from it, but can share what it has mapped with the rank's peers.
type RankArena struct {
	remote Remote
	arena  Arena
}

// NewRankArena takes ownership of an arena's file.
func NewRankArena(file *os.File) *RankArena {
	return &RankArena{remote: Remote{file: file}, arena: Arena{file: file}}
}

// Bytes is like [Remote.Bytes].
func (m *RankArena) Bytes(offset uint64, n int) ([]byte, error) {
	before := len(m.remote.windows)
	buf, err := m.remote.Bytes(offset, n)
	for _, w := range m.remote.windows[before:] {
		all := append([]*segment{{offset: int(w.offset), mem: w.mem}}, m.arena.list()...)
		m.arena.segments.Store(&all)
	}
	return buf, err
}

// Arena locates what Bytes has returned. It is not for Alloc or Free.
func (m *RankArena) Arena() *Arena { return &m.arena }
