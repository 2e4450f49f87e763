package bench

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gomca/gomca/internal/cpus"
)

var onLoopback = []string{"UCX_NET_DEVICES=lo", "FI_TCP_IFACE=lo", "I_MPI_HYDRA_IFACE=lo"}

// command returns what starts a job's ranks, short of their arguments.
func (r *runner) command(ctx context.Context, j job) (argv, env []string, err error) {
	start := r.gomcaCommand
	if j.peer != "" {
		start = r.peerCommand
	}
	argv, env, err = start(ctx, j, append(strings.Fields(j.args), "-n", strconv.Itoa(j.ranks)))
	for entry := range strings.FieldsSeq(j.env) {
		env = append(env, strings.ReplaceAll(entry, "$PEERS", r.PeerDir))
	}
	if !r.onHosts() {
		env = append(env, onLoopback...)
	}
	// Whatever files a killed job leaves go with the scratch directory.
	return argv, append(env, "TMPDIR="+r.scratch), err
}

func (r *runner) gomcaCommand(ctx context.Context, j job, args []string) (argv, env []string, err error) {
	if _, err := os.Stat(filepath.Join(r.Bin, j.needs)); err != nil {
		return nil, nil, fmt.Errorf("%s is not installed beside mcarun", j.needs)
	}
	argv = slices.Concat([]string{filepath.Join(r.Bin, "mcarun")}, r.placement(j.ranks), args, r.parameterFlags())
	if j.shmem && j.spml != "" {
		argv = append(argv, "--mca", "spml", j.spml)
	}
	if r.ProfileDir != "" {
		env = []string{ProfileVar + "=" + filepath.Join(r.ProfileDir, j.name)}
	}
	switch j.program {
	case "":
		return append(argv, r.Self, RankFlag), env, nil
	case inC:
		twin, err := r.buildTwinOnGomca(ctx, j.shmem)
		return append(argv, twin), env, err
	}
	return append(argv, filepath.Join(r.Bin, j.program), RankFlag), env, nil
}

// parameterFlags gives mcarun the user's parameters.
func (o *Options) parameterFlags() (flags []string) {
	for _, name := range slices.Sorted(maps.Keys(o.MCA)) {
		flags = append(flags, "--mca", name, o.MCA[name])
	}
	for _, files := range o.Tune {
		flags = append(flags, "--tune", files)
	}
	return flags
}

func (r *runner) peerCommand(ctx context.Context, j job, args []string) (argv, env []string, err error) {
	p := peers[j.peer]
	prefix, abi := filepath.Join(r.PeerDir, j.peer), filepath.Join(r.PeerDir, p.buildOn)
	// New dtags let LD_LIBRARY_PATH put Intel MPI under the MPICH build.
	flags := []string{"-I" + abi + "/include", "-L" + abi + "/lib", "-Xlinker", "-rpath=" + abi + "/lib", "-Wl,--enable-new-dtags,--allow-shlib-undefined", "-lmpi"}
	if j.shmem {
		flags = append(flags, "-loshmem")
	}
	twin, err := r.buildTwin(ctx, filepath.Join(abi, "include"), j.shmem, "cc", flags...)
	room := j.ranks
	if j.only.Kernel == spawnKernel {
		// Open MPI may not yet have freed the slots and cores of the ranks that it spawned before.
		room *= 1 + Spawns
	}
	own, env := p.start(prefix, room, room > len(cpus.Split(cpus.Allowed(), cpus.Core)))
	return slices.Concat([]string{filepath.Join(prefix, "bin", p.launcher)}, strings.Fields(own), args, []string{twin}), env, err
}
