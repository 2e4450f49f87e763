package bootstrap

import "errors"

// Command is one program of a job that is to be spawned.
type Command struct {
	Argv  []string
	Ranks int
	Env   []string // NAME=value, added to the environment
	Dir   string   // empty for the request's
	// Hosts is written as for mcarun --host. With neither it nor Hostfile, the ranks
	// go to the free slots of the first job's hosts.
	Hosts, Hostfile string
	// AddHosts makes those hosts a choice beside the first job's, not in their place.
	AddHosts bool
}

// Spawn is a request for a new job.
type Spawn struct {
	Commands []Command
	// Dir is the caller's working directory, which a host may lack.
	Dir string
	// MapBy and BindTo are written as for mcarun's flags, or are empty.
	MapBy, BindTo string
	// Greeting is given to the new job.
	Greeting []byte
}

// Spawner is a linked [Module] whose launcher can start further jobs. Any goroutine
// may call its methods.
type Spawner interface {
	// Spawn starts a job, and returns what its rank 0 gives to Answer. Until then a
	// failure of that job is only this call's error. From then on it fails all jobs.
	Spawn(Spawn) (answer []byte, err error)
	// Spawned reports whether Spawn started this job.
	Spawned() bool
	// Greeting returns the request's, or nil if the request has been answered already.
	Greeting() ([]byte, error)
	// Answer lets the Spawn that started this job return.
	Answer(answer []byte) error
	// Withdraw has the launcher end this spawned job, which fails no other.
	Withdraw() error
}

// NameService is a linked [Module] that keeps the names that ranks publish. Any
// goroutine may call its methods.
type NameService interface {
	// Publish fails with [ErrNameTaken] if the service has a port already.
	Publish(service, port string) error
	// Unpublish and Lookup fail with [ErrNoName] if it has none.
	Unpublish(service string) error
	Lookup(service string) (port string, err error)
}

// The errors of a [NameService].
var (
	ErrNameTaken = errors.New("it is published already")
	ErrNoName    = errors.New("it is not published")
)
