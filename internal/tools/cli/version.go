package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gomca/gomca/mca"
)

// VersionLine is what a command prints for --version. Under one of Open MPI's names it
// adds a line, since tools look for "Open MPI" there to learn which flags they may pass.
func VersionLine(command string) string {
	name := filepath.Base(os.Args[0])
	for _, usual := range []string{"mpi", "ompi", "osh", "shmem"} {
		if strings.HasPrefix(name, usual) {
			return name + " (gomca) " + mca.Version + "\nThis is gomca, which is compatible with Open MPI in its flags and parameters."
		}
	}
	return command + " (gomca) " + mca.Version
}
