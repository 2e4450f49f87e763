package bench

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// contender is one way to run a row.
type contender struct {
	name     string
	peer     string // a key of peers, or empty for gomca
	args     string // for the launcher
	spml     string // for gomca, in OpenSHMEM rows
	takes    takes  // for a peer
	env      string
	needs    string // a file beside mcarun, without which it would not be what its name says
	program  string // for gomca's ranks, if not mcabench: one beside mcarun, or inC
	survives bool   // for a peer: it can outlive a rank
	chain    bool   // it runs the bare chain in place of the row
	second   bool   // it is gomca from C, as a second subject, and is left out where there is no C library
}

func (c contender) asSecond() contender {
	c.second = true
	return c
}

// runs reports whether a contender can run the row.
func (c contender) runs(r Row) bool {
	return c.peer == "" || c.takes.row(r) && (c.survives || !kernels[r.Kernel].kills)
}

// takes says which rows a peer runs.
type takes int

const (
	mpiRows takes = iota
	shmemRows
	allRows
)

func (t takes) row(r Row) bool { return t == allRows || (t == shmemRows) == r.shmem() }

// lineup is a subject, which comes first, and those that stand beside it.
type lineup struct {
	title      string
	contenders []contender
	internal   bool // its ratios are to gomca, not to the best peer
}

const (
	chainLineup = "chain"
	withFabrics = "mcabench-fabric" // mcabench with UCX and libfabric linked
	inC         = "mcacc"           // the ranks are the C twin, built with this

	withFT = "--with-ft ulfm"

	ob1 = "--mca pml ob1 --mca btl "
	ucx = "--mca pml ucx --mca pml_ucx_tls any --mca pml_ucx_devices any"
)

var (
	ompiUCX    = contender{name: "ompi-ucx", peer: "ompi", args: ucx, takes: allRows}
	ompiOFI    = contender{name: "ompi-ofi", peer: "ompi", args: "--mca pml cm --mca mtl ofi --mca opal_common_ofi_provider_include tcp;ofi_rxm"}
	ompiOFIBTL = contender{name: "ompi-ofi", peer: "ompi", args: ob1 + "self,ofi --mca btl_ofi_mode 1 --mca opal_common_ofi_provider_include tcp"}
	// Open MPI cannot use libfabric's shm provider, which lacks FI_REMOTE_COMM.
	mpichOFI = contender{name: "mpich-ofi", peer: "mpich", args: "-genv MPIR_CVAR_CH4_NETMOD ofi -genv MPIR_CVAR_NOLOCAL 1"}

	fromGo = contender{name: "gomca"}
	fromC  = contender{name: "gomca-c", program: inC, needs: inC}

	oneHostPeers = []contender{
		{name: "ompi-ob1", peer: "ompi", args: ob1 + "self,sm", survives: true},
		ompiUCX,
		// UCX prefers process_vm_readv, which is much the slower for a put or a get.
		{name: "ompi-posix", peer: "ompi", args: ucx, env: "UCX_TLS=posix,sysv,self", takes: shmemRows},
		{name: "mpich", peer: "mpich"},
		{name: "impi", peer: "impi", env: "I_MPI_FABRICS=shm"},
	}
	linked  = contender{name: "linked", args: "--mca mca_base_placement linked"}
	relayed = contender{name: "relay", args: "--mca mca_base_placement plugin", needs: "mca_pml_ob1"}
)

var lineups = map[string]lineup{
	"":          {"One host", slices.Concat([]contender{fromGo, fromC.asSecond()}, oneHostPeers), false},
	"go":        {"One host, from Go", slices.Concat([]contender{fromGo}, oneHostPeers), false},
	"c":         {"One host, from C", slices.Concat([]contender{fromC}, oneHostPeers), false},
	"tcp":       overTCP("TCP on loopback", "never"),
	"tls":       overTCP("Encrypted TCP on loopback, beside peers in the clear", "always"),
	"handover":  {"Rings from a plugin against linked rings", []contender{{name: "handover", needs: "mca_btl_sm"}, linked}, true},
	"relay":     {"A relayed pml against a linked one", []contender{relayed, linked}, true},
	"ft":        {"With --with-ft ulfm against without, and no failure", []contender{{name: "with-ft", args: withFT}, fromGo}, true},
	chainLineup: {"A relayed pml against a bare chain of four processes", []contender{relayed, {name: "chain", chain: true}}, true},

	"ucx":    fabric("UCX over shared memory", "pml_ucx", "--mca pml ucx", ompiUCX, "UCX_TLS=sm,self"),
	"ucxtcp": fabric("UCX over TCP on loopback", "pml_ucx", "--mca pml ucx", ompiUCX, "UCX_TLS=tcp,self"),
	"ofi":    fabric("libfabric's shm provider", "pml_ofi", "--mca pml ofi", mpichOFI, "FI_PROVIDER=shm"),
	"ofitcp": fabric("libfabric's tcp provider", "pml_ofi", "--mca pml ofi", ompiOFI, "FI_PROVIDER=tcp"),
	"btlofi": fabric("ob1 over libfabric's tcp provider", "btl_ofi", ob1+"self,ofi", ompiOFIBTL, "FI_PROVIDER=tcp"),
}

// overTCP sets gomca, with that btl_tcp_encrypt, beside peers that cannot encrypt.
func overTCP(title, encrypt string) lineup {
	return lineup{title: title, contenders: []contender{
		{name: "gomca", args: "--mca btl self,tcp --mca btl_tcp_encrypt " + encrypt},
		{name: "ompi-ob1", peer: "ompi", args: ob1 + "self,tcp --mca btl_tcp_if_include lo"},
		{name: "ompi-ucx", peer: "ompi", args: ucx, env: "UCX_TLS=tcp,self", takes: allRows},
	}}
}

// fabric sets a component, linked and relayed, beside a peer. All load the
// peer's copy of the library, and env gives all the same transport.
func fabric(title, component, args string, rival contender, env string) lineup {
	rival.env = env
	_, spml, _ := strings.Cut(component, "_")
	env += " LD_LIBRARY_PATH=$PEERS/" + rival.peer + "/lib"
	return lineup{title: title, contenders: []contender{
		{name: "linked", args: args + " " + linked.args, env: env, spml: spml, program: withFabrics, needs: withFabrics},
		{name: fromC.name, args: args, env: env, spml: spml, program: inC, needs: inC, second: true},
		{name: "relay", args: args, env: env, spml: spml, needs: "mca_" + component},
		rival,
	}}
}

// peer is another MPI library, installed in the directory of its name.
type peer struct {
	launcher string
	buildOn  string // the peer whose headers and ABI its twin is built with
	start    func(prefix string, ranks int, crowded bool) (args string, env []string)
}

var peers = map[string]peer{
	"ompi": {"mpirun", "ompi", func(_ string, ranks int, crowded bool) (string, []string) {
		args := fmt.Sprintf("--allow-run-as-root --host localhost:%d --bind-to ", ranks)
		if crowded {
			// Spawned ranks would be bound even so, unless they inherit.
			return args + "none --mca mpi_yield_when_idle 1", []string{"PRTE_MCA_rmaps_default_inherit=1"}
		}
		return args + "core", nil
	}},
	"mpich": {"mpiexec", "mpich", func(string, int, bool) (string, []string) {
		return "-hosts 127.0.0.1 -iface lo -bind-to core", nil
	}},
	"impi": {"mpiexec", "mpich", func(prefix string, _ int, _ bool) (string, []string) {
		return "", []string{"I_MPI_ROOT=" + prefix, "LD_LIBRARY_PATH=" + filepath.Join(prefix, "lib")}
	}},
}

// PeerNames returns what may stand for peers: the libraries, and the ways to run them.
func PeerNames() []string {
	names := slices.Collect(maps.Keys(peers))
	for c := range allPeers {
		names = append(names, c.name)
	}
	slices.Sort(names)
	return append([]string{"all", "none"}, slices.Compact(names)...)
}

func allPeers(yield func(contender) bool) {
	for _, l := range lineups {
		for _, c := range l.contenders {
			if c.peer != "" && !yield(c) {
				return
			}
		}
	}
}

// ChoosePeers returns the contenders that names stand for, of those that are
// installed under dir.
func ChoosePeers(dir string, names []string) (map[string]bool, error) {
	chosen := map[string]bool{}
	for _, name := range names {
		name = strings.ToLower(strings.TrimSpace(name))
		if !slices.Contains(PeerNames(), name) {
			return nil, fmt.Errorf("no peer is called %q: want %s", name, strings.Join(PeerNames(), ", "))
		}
		for c := range allPeers {
			if name != "all" && name != c.name && name != c.peer {
				continue
			}
			if err := installed(dir, c.peer); err == nil {
				chosen[c.name] = true
			} else if name != "all" {
				return nil, fmt.Errorf("%s is not installed: %w. See docs/mcabench.md", name, err)
			}
		}
	}
	return chosen, nil
}

func installed(dir, name string) error {
	p := peers[name]
	if _, err := os.Stat(filepath.Join(dir, name, "bin", p.launcher)); err != nil {
		return err
	}
	_, err := os.Stat(filepath.Join(dir, p.buildOn, "include", "mpi.h"))
	return err
}
