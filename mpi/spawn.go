package mpi

import (
	"cmp"
	"fmt"

	"github.com/gomca/gomca/internal/objects/comm"
	"github.com/gomca/gomca/mca/bootstrap"
)

// Command is a program for [Comm.Spawn]. Only Path is required.
type Command struct {
	// Path is looked for on PATH and then in Dir, unless it has a slash.
	Path  string
	Args  []string // without the program's name
	Ranks int      // 0 means 1
	Env   []string // NAME=value, added to what the job was started with
	Dir   string   // empty for the root's working directory
	// Hosts is written as for mcarun --host. Empty means the free slots of the job's hosts.
	Hosts string
}

// Spawn starts a new job, whose world has the ranks of all the commands, and returns
// the intercommunicator to it. The new ranks get the same from [Comm.Parent].
//
// It is collective, and only the root's commands count. If the job cannot start, every
// rank gets [ErrSpawn]. Once it has, its failure is the failure of this job.
func (c *Comm) Spawn(root int, commands ...Command) (*Comm, error) {
	var request bootstrap.Spawn
	var fault error
	for _, command := range commands {
		if command.Path == "" || command.Ranks < 0 {
			fault = fmt.Errorf("%w: a command needs a Path, and Ranks that are not negative", ErrArg)
		}
		request.Commands = append(request.Commands, bootstrap.Command{
			Argv: append([]string{command.Path}, command.Args...), Ranks: cmp.Or(command.Ranks, 1),
			Env: command.Env, Dir: command.Dir, Hosts: command.Hosts,
		})
	}
	if len(commands) == 0 {
		fault = fmt.Errorf("%w: the root has given no command", ErrArg)
	}
	if c.Rank() != root {
		fault = nil
	}
	inter, _, err := c.inner().Spawn(root, request, fault, nil)
	return made(inter, err)
}

// Parent returns the intercommunicator to the ranks that spawned this job, whichever
// communicator it is called on. It is nil if none did, and once it has been freed or
// disconnected.
func (c *Comm) Parent() *Comm {
	if c.inner() == nil {
		return nil
	}
	parent, _ := made(comm.Parent(c.comm.Process()), nil)
	return parent
}

// Disconnect is a collective [Comm.Free]. Processes of different jobs that share no
// other communicator are independent afterwards, so that the Finalize of one does not
// wait for the other's.
func (c *Comm) Disconnect() error { return c.inner().Disconnect() }
