// Package mpiparams declares the parameters whose names begin with "mpi_".
package mpiparams

import (
	"time"

	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/params"
)

var (
	spin = params.Duration("mpi_spin_time", 50*time.Millisecond,
		"How long a waiting rank polls in vain before it sleeps. Waking it then takes tens of microseconds. It sleeps sooner if another job wants its CPU and, when this is not set, after 10ms if ranks outnumber the CPUs.",
		params.Range(0, time.Hour))
	yield = params.Bool("mpi_yield_when_idle", false,
		"Give the CPU away after each vain poll. When not set, ranks do so if they and their relays outnumber the CPUs.")
	countTraffic = params.Bool("mpi_count_traffic", false,
		"Count the messages and bytes that each transport sends, for the program's statistics. It costs each message some tens of nanoseconds. A C program that has called MPI_T_init_thread before it starts always counts.",
		params.Level(5))
	check = params.Bool("mpi_check", false,
		"End the job at a mistake that MPI would let pass, or at a deadlock, as mcarun --check does. Give it to every rank of the job.",
		params.Level(2))
	directCalls = params.Bool("mpi_direct_calls", true,
		"Let a C program's short calls enter the library without cgo, if it was built for a processor and by a Go release for which that has been tested.",
		params.Level(7))
	connectTimeout = params.Duration("mpi_connect_timeout", 30*time.Second,
		"How long a connect waits for the port's owner to accept, unless the call has a limit of its own.",
		params.Range(10*time.Millisecond, 24*time.Hour), params.Level(3))
	// InitialErrhandler is read with Settings.Scope("").
	InitialErrhandler = params.Enum("mpi_initial_errhandler", "mpi_errors_are_fatal", []string{"mpi_errors_are_fatal", "mpi_errors_abort", "mpi_errors_return"},
		"The error handler that MPI_COMM_WORLD and MPI_COMM_SELF begin with, in C and Fortran. mcarun --initial-errhandler sets it.",
		params.Level(3))
	survives = params.Bool("mpi_ft_enable", false,
		"Let the job outlive a dead rank, as mcarun --with-ft ulfm does: the calls that need that rank return an error.",
		params.Level(2))
)

// crowdedSpin is short so that a CPU whose ranks all wait falls idle, and takes over work from another.
const crowdedSpin = 10 * time.Millisecond

// Specs describes the parameters, under their full names.
func Specs() []params.Spec {
	return params.Specs(spin, yield, countTraffic, check, directCalls, connectTimeout, survives, InitialErrhandler)
}

// CountTraffic reports whether the statistics are to include what is sent.
func CountTraffic(s params.Settings) bool { return countTraffic.Get(s.Scope("")) }

// Check reports whether the program is checked for mistakes.
func Check(s params.Settings) bool { return check.Get(s.Scope("")) }

// DirectCalls reports whether the C library may make direct calls.
func DirectCalls(s params.Settings) bool { return directCalls.Get(s.Scope("")) }

// Survives reports whether the job is to outlive a rank.
func Survives(s params.Settings) bool { return survives.Get(s.Scope("")) }

// Waiting says how to wait on a host where that many processes poll.
func Waiting(s params.Settings, processes, cpus int) progress.Options {
	v := s.Scope("")
	options := progress.Options{Spin: spin.Get(v), Crowded: processes > cpus}
	if yield.IsSet(v) {
		options.Crowded = yield.Get(v)
	}
	if processes > cpus && !spin.IsSet(v) {
		options.Spin = crowdedSpin
	}
	return options
}

// ConnectTimeout is how long one group waits for another at a port.
func ConnectTimeout(s params.Settings) time.Duration { return connectTimeout.Get(s.Scope("")) }
