package cshmem

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/gomca/gomca/internal/objects/oshmem"
)

// Handle is a shmem_ctx_t or a shmem_team_t: a number that is never used twice, so
// that a stale one is an error.
type Handle uintptr

// The predefined handles.
const (
	ContextInvalid Handle = 0
	TeamInvalid    Handle = 0
	ContextDefault Handle = 1
	TeamWorld      Handle = 2
	TeamShared     Handle = 3
)

type team struct {
	*oshmem.Team
	config Config
}

type context struct {
	*oshmem.Context
	team   Handle
	pinner *runtime.Pinner // holds its route's PEs, if it has a route
}

var (
	worldTeam, sharedTeam team
	defaultContext        context
	teams, contexts       sync.Map // the others, by handle

	// making guards these, and the routes.
	making     sync.Mutex
	lastHandle = TeamShared
	contextsOf = map[Handle]map[Handle]*context{} // by team
)

// teamOrNone gives a nil Team for TeamInvalid.
func (r *Routine) teamOrNone(h Handle) team {
	r.running()
	switch h {
	case TeamWorld:
		return worldTeam
	case TeamShared:
		return sharedTeam
	case TeamInvalid:
		return team{}
	}
	t, ok := teams.Load(h)
	if !ok {
		r.must(fmt.Errorf("%w: handle %#x has been destroyed, or was never a team's", oshmem.ErrTeam, h))
	}
	return t.(team)
}

func (r *Routine) context(h Handle) *context {
	r.running()
	switch h {
	case ContextDefault:
		return &defaultContext
	case ContextInvalid:
		r.must(fmt.Errorf("%w: it is SHMEM_CTX_INVALID", oshmem.ErrContext))
	}
	c, ok := contexts.Load(h)
	if !ok {
		r.must(fmt.Errorf("%w: handle %#x has been destroyed, or was never a context's", oshmem.ErrContext, h))
	}
	return c.(*context)
}

// Config is a shmem_team_config_t.
type Config struct{ Contexts int32 }

// ConfigContexts is the bit of a mask that selects the number of contexts.
const ConfigContexts = 1

func (r *Routine) readConfig(config *Config, mask int) Config {
	if mask&ConfigContexts == 0 {
		return Config{}
	}
	return *result(r, "config", config)
}

func addTeam(t *oshmem.Team, config Config) Handle {
	if t == nil {
		return TeamInvalid
	}
	making.Lock()
	defer making.Unlock()
	lastHandle++
	teams.Store(lastHandle, team{t, config})
	return lastHandle
}

// refused reports an error that the standard has a split return.
func (r *Routine) refused(err error) bool {
	if errors.Is(err, oshmem.ErrArg) || errors.Is(err, oshmem.ErrPE) || errors.Is(err, oshmem.ErrTeam) {
		return true
	}
	r.must(err)
	return false
}

// SplitStrided makes a team, and reports failure.
func (r *Routine) SplitStrided(parent Handle, start, stride, size int, config *Config, mask int, made *Handle) bool {
	t, err := r.teamOrNone(parent).SplitStrided(oshmem.Members{Start: start, Stride: stride, Size: size})
	*result(r, "new_team", made) = addTeam(t, r.readConfig(config, mask))
	return r.refused(err)
}

// Split2D makes a row's team and a column's, and reports failure.
func (r *Routine) Split2D(parent Handle, xrange int, xConfig *Config, xMask int, x *Handle, yConfig *Config, yMask int, y *Handle) bool {
	row, column, err := r.teamOrNone(parent).Split2D(xrange)
	*result(r, "xaxis_team", x) = addTeam(row, r.readConfig(xConfig, xMask))
	*result(r, "yaxis_team", y) = addTeam(column, r.readConfig(yConfig, yMask))
	return r.refused(err)
}

// TeamPE is this PE's number in a team, or -1.
func (r *Routine) TeamPE(h Handle) int { return r.teamOrNone(h).PE() }

// TeamNPEs is a team's size, or -1.
func (r *Routine) TeamNPEs(h Handle) int { return r.teamOrNone(h).NPEs() }

// Translate gives the number in one team of a PE of another, or -1.
func (r *Routine) Translate(from Handle, pe int, to Handle) int {
	return r.teamOrNone(from).Translate(pe, r.teamOrNone(to).Team)
}

// TeamConfig gives what a team was made with, and reports failure.
func (r *Routine) TeamConfig(h Handle, mask int, config *Config) bool {
	t := r.teamOrNone(h)
	if t.Team != nil && mask&ConfigContexts != 0 {
		*result(r, "config", config) = t.config
	}
	return t.Team == nil
}

// DestroyTeam releases a team and its contexts.
func (r *Routine) DestroyTeam(h Handle) {
	t := r.teamOrNone(h)
	if t.Team == nil {
		return
	}
	r.must(t.Destroy())
	teams.Delete(h)
	making.Lock()
	defer making.Unlock()
	for handle, c := range contextsOf[h] {
		removeContext(handle, c)
	}
	delete(contextsOf, h)
}

// NewContext makes a context, and reports failure.
func (r *Routine) NewContext(t Handle, made *Handle) bool {
	*result(r, "ctx", made) = ContextInvalid
	inner, err := r.teamOrNone(t).NewContext()
	if err != nil {
		return true
	}
	c := &context{Context: inner, team: t}
	making.Lock()
	defer making.Unlock()
	for range Glue.Direct.routes { // prefer a handle whose route is free
		lastHandle++
		if Glue.Direct.route(lastHandle).context == ContextInvalid {
			break
		}
	}
	Glue.Direct.open(lastHandle, c)
	contexts.Store(lastHandle, c)
	if contextsOf[t] == nil {
		contextsOf[t] = map[Handle]*context{}
	}
	contextsOf[t][lastHandle] = c
	*made = lastHandle
	return false
}

// DestroyContext quiets a context, and releases it.
func (r *Routine) DestroyContext(h Handle) {
	if h != ContextInvalid {
		c := r.context(h)
		r.must(c.Destroy())
		making.Lock()
		defer making.Unlock()
		removeContext(h, c)
	}
}

// removeContext needs the lock of making.
func removeContext(h Handle, c *context) {
	delete(contextsOf[c.team], h)
	contexts.Delete(h)
	Glue.Direct.close(h, c)
}

// ContextTeam gives the team that a context was made from, and reports failure.
func (r *Routine) ContextTeam(h Handle, t *Handle) bool {
	*result(r, "team", t) = TeamInvalid
	if h != ContextInvalid {
		*t = r.context(h).team
	}
	return h == ContextInvalid
}
