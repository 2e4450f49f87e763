package abi

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

var (
	// f08Symbol matches the procedures, modules and variables of the peers' mpi_f08.
	f08Symbol = regexp.MustCompile(`^(__)?(p?mpir?|ompi)_(\w+_)?f08(ts)?_`)
	// peerSymbol matches what only an MPI library would define.
	peerSymbol = regexp.MustCompile(`^(?i:_*(p?mpi|qmpi|i_mpi|mpl_|ompi_|opal_|orte_|mca_|adio))`)
)

// openMPIGuard returns a variable that stops Open MPI in MPI_Init, wherever a script or
// an interpreter has hidden it. It selects a component that cannot exist, whose name
// Open MPI then prints. Only MPI_Init opens the framework op, and gomca has none of that name.
func openMPIGuard(ranks int) string {
	return guardStart + fmt.Sprintf("It was built for Open MPI and would run as %d jobs of one rank: "+
		"add --abi openmpi to run it on gomca or --abi none to allow that)", ranks) // a comma would end the name
}

const guardStart = "OMPI_MCA_op=(mcarun has stopped this program. "

func isGuard(entry string) bool { return strings.HasPrefix(entry, guardStart) }

// checkAlone refuses a program for Open MPI without --abi. That library finds nothing
// of its own launcher under mcarun, and makes each rank a job by itself.
func checkAlone(cmd *exec.Cmd, ranks int) error {
	p, dynamic := inspect(cmd)
	if !dynamic || slices.Contains(p.needed, standardLibrary) {
		return nil
	}
	for name, path := range p.load(false).libraries {
		if serving[name] == OpenMPI && !isLayer(path) {
			return fmt.Errorf("%s was built for Open MPI (%s), and would run as %d jobs of one rank: add --abi openmpi to run it on gomca, or --abi none to allow that", cmd.Args[0], name, ranks)
		}
	}
	return nil
}

// check refuses a program that is for another ABI, or needs more than the layer has.
func (a ABI) check(cmd *exec.Cmd) error {
	p, dynamic := inspect(cmd)
	if !dynamic {
		return nil
	}
	if slices.Contains(p.needed, standardLibrary) {
		return fmt.Errorf("%s was built for the standard ABI (%s), which needs no layer: use --abi none in place of --abi %s", cmd.Args[0], standardLibrary, a)
	}
	loaded := p.load(true)
	for name := range loaded.libraries {
		if right := serving[name]; right != "" && right != None && right != a {
			return fmt.Errorf("%s was built for %s: use --abi %s in place of --abi %s", cmd.Args[0], name, right, a)
		}
	}
	wanted := slices.Concat(p.imported, loaded.undefined)
	if i := slices.IndexFunc(wanted, f08Symbol.MatchString); i >= 0 {
		return fmt.Errorf("%s needs the mpi_f08 library of its own MPI (for %s), which no other can replace: rebuild it with gomca's mpifort", cmd.Args[0], wanted[i])
	}
	private := slices.DeleteFunc(loaded.undefined, func(symbol string) bool { return !peerSymbol.MatchString(symbol) })
	if len(private) > 0 {
		return fmt.Errorf("%s needs private symbols of its own MPI, which gomca does not have (%s): run it on that MPI, or rebuild it with mcacc",
			cmd.Args[0], strings.Join(private[:min(len(private), 5)], ", "))
	}
	return nil
}
