// Package sm is the coll for communicators within one host. Each call is a single
// step through the memory that their ranks share.
package sm

import "github.com/gomca/gomca/mca/coll"

// Component is coll/sm. Ranks set up shared memory for collectives only if it is open.
var Component = coll.Component{Name: "sm", Priority: 50, Open: coll.Planner(plan).Open}

func plan(b *coll.Builder) bool {
	if !b.Shared || b.HostCount() > 1 || b.Kind == coll.Alltoallv {
		return false
	}
	send, recv := b.Buffers()
	b.Share(b.Kind, send, recv, b.Root)
	return true
}
