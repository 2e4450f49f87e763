//go:build pmix && cgo

// Package pmix is the bootstrap for launchers that serve PMIx, such as srun --mpi=pmix
// and Open MPI's mpirun. Importing it links it into a program, which then needs no
// plugin. It needs the build tag pmix.
package pmix

import (
	"errors"
	"fmt"
	"os"

	"github.com/gomca/gomca/components/internal/clib"
	"github.com/gomca/gomca/components/internal/pmix"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/bootstrap"
	"github.com/gomca/gomca/params"
)

// jobVariable is set by every PMIx launcher.
const jobVariable = "PMIX_NAMESPACE"

const pathSetting = "MCA_mca_base_component_path"

var libraryPath = params.String("library", "libpmix.so.2", "The name or path of PMIx's library.", params.Level(3))

// Component is bootstrap/pmix. It ranks below pmi1, so that mcarun works inside a step of another launcher.
var Component = bootstrap.Component{
	Name: "pmix", Priority: 40, Needs: mca.Needs{Variable: jobVariable},
	Params: []params.Decl{libraryPath},
	Open:   open,
}

func init() { mca.Link(Component) }

type module struct {
	client *pmix.Client
	size   int
	rounds int // of Allgather, since a key may be put only once
}

func open(env bootstrap.Env) (bootstrap.Module, error) {
	if os.Getenv(jobVariable) == "" {
		return nil, mca.Unavailable(errors.New(jobVariable + " is not set"))
	}
	// Open MPI's mpirun copies this setting to libpmix, which would then look among our plugins for its own.
	if os.Getenv("PMIX_"+pathSetting) == os.Getenv("OMPI_"+pathSetting) {
		os.Unsetenv("PMIX_" + pathSetting)
	}
	client, err := pmix.Connect(libraryPath.Get(env.Params))
	if errors.As(err, new(pmix.Status)) {
		err = fmt.Errorf("cannot reach the launcher's server: %w. Name the libpmix that the launcher uses in bootstrap_pmix_library", err)
	}
	if err != nil {
		return nil, clib.Refusal(env, err) // a job of one rank can do without, and any other is refused
	}
	size, err := client.Number(pmix.WholeJob, pmix.JobSize)
	if err != nil {
		return nil, errors.Join(err, client.Close())
	}
	return &module{client: client, size: size}, nil
}

// Place allows for Slurm, which lets a step outlive a task, and by default gives up a fence after 300 s.
func (m *module) Place() bootstrap.Place {
	return bootstrap.Place{Rank: m.client.Rank, Size: m.size, TimesOut: os.Getenv("SLURM_STEP_ID") != ""}
}

// Application makes up for what a server does not say.
func (m *module) Application() (number, universe int, _ error) {
	number, err := m.client.Number(m.client.Rank, pmix.AppNumber)
	if err != nil {
		number = -1
	}
	universe, _ = m.client.Number(pmix.WholeJob, pmix.UniverseSize)
	return number, max(universe, m.size), nil
}

func (m *module) Allgather(data []byte) ([][]byte, error) {
	m.rounds++
	key := fmt.Sprint("gomca-", m.rounds)
	if err := m.client.Put(key, append([]byte{0}, data...)); err != nil { // a server may drop an empty value
		return nil, err
	}
	if err := m.Barrier(); err != nil {
		return nil, err
	}
	all := make([][]byte, m.size)
	for rank := range all {
		value, err := m.client.Bytes(rank, key)
		if err != nil {
			return nil, fmt.Errorf("no start-up data from rank %d (is it built with gomca?): %w", rank, err)
		}
		all[rank] = value[1:]
	}
	return all, nil
}

// Barrier collects too, though it needs no data: under Slurm 22.05 a fence that does not
// returns without waiting for the other nodes.
func (m *module) Barrier() error {
	err := m.client.Fence()
	if errors.Is(err, pmix.ErrTimeout) {
		return fmt.Errorf("the launcher has given up waiting for a rank: %w. Under Slurm, allow more seconds in SLURM_PMIX_TIMEOUT", err)
	}
	return err
}

// Abort shows the message itself, since a server need not.
func (m *module) Abort(a bootstrap.Abort) bool {
	fmt.Fprintln(os.Stderr, a.Message)
	return m.client.Abort(a.Status, "") == nil
}

func (m *module) Lost() <-chan struct{} { return m.client.Lost }

func (m *module) Close() error { return m.client.Close() }
