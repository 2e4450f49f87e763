package mca

import "os"

// ScratchVar is the environment variable in which mcarun gives [Scratch].
const ScratchVar = "GOMCA_SCRATCH"

// Scratch returns the start of a path in /dev/shm, for a library that insists on
// naming its memory. However the job ends, mcarun removes each file or directory
// whose path starts so. It is empty under other launchers.
func Scratch() string { return os.Getenv(ScratchVar) }
