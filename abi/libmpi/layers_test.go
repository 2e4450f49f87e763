package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/gomca/gomca/abi/internal/foreign"
	"github.com/gomca/gomca/internal/testing/jobtest"
)

// peer is an installed MPI whose ABI has a layer.
type peer struct {
	*foreign.ABI
	dir, soname, other string
}

var (
	mpichPeer   = peer{&foreign.MPICH, "mpich", "libmpi.so.12", "openmpi"}
	openMPIPeer = peer{&foreign.OpenMPI, "ompi", "libmpi.so.40", "mpich"}
)

// peerFile returns a file that .ci/install has installed.
func peerFile(t *testing.T, names ...string) string {
	t.Helper()
	path := filepath.Join(cmp.Or(os.Getenv("PEERS"), filepath.Join(os.Getenv("HOME"), ".cache", "gomca-peers")), filepath.Join(names...))
	if _, err := os.Stat(path); err != nil {
		jobtest.Skip(t, "run .ci/install: %v", err)
	}
	return path
}

// compile builds a program for the peer, with an RPATH, which comes before LD_LIBRARY_PATH.
func (p peer) compile(t *testing.T, source string, flags ...string) string {
	t.Helper()
	lib, program := peerFile(t, p.dir, "lib"), filepath.Join(t.TempDir(), "program")
	command := append([]string{"cc", "-w", "-o", program, source, "-I" + peerFile(t, p.dir, "include"), "-L" + lib,
		"-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath," + lib}, flags...)
	jobtest.Run(t, append(command, "-lmpi")...).Succeeded(t)
	return program
}

func writeSource(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "source.c")
	must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// layers builds them beside the library.
var layers = sync.OnceValue(func() error {
	dir, err := library()
	if err != nil {
		return err
	}
	if out, err := exec.Command("make", "-j2", "-C", jobtest.Root(), "-o", "lib", "layers", "OUT="+dir).CombinedOutput(); err != nil {
		return fmt.Errorf("make layers: %w\n%s", err, out)
	}
	return nil
})

func installLayers(t *testing.T, plugins ...string) installation {
	t.Helper()
	in := install(t, plugins...)
	must(t, layers())
	return in
}

func eachPeer(t *testing.T, test func(t *testing.T, in installation, p peer)) {
	t.Helper()
	t.Parallel()
	in := installLayers(t)
	for _, p := range []peer{mpichPeer, openMPIPeer} {
		t.Run(p.Name, func(t *testing.T) {
			t.Parallel()
			test(t, in, p)
		})
	}
}

func TestLayerTranslates(t *testing.T) {
	eachPeer(t, func(t *testing.T, in installation, p peer) {
		// Without PIE the executable holds Open MPI's objects, at low addresses.
		for _, flags := range [][]string{{"-fPIC"}, {"-fno-pie", "-no-pie"}} {
			result := in.run(t, 3, "--abi", p.Name, "--wdir", t.TempDir(), p.compile(t, "testdata/layer.c", flags...), "gomca")
			expect(t, result, "ok\n")
			if result.Stderr != "" {
				t.Error(result)
			}
		}
	})
}

func TestLayerIsSelected(t *testing.T) {
	eachPeer(t, func(t *testing.T, in installation, p peer) {
		program := p.compile(t, "testdata/hello.c")
		expect(t, in.run(t, 2, "--mca", "abi", p.Name, program), "gomca: 1\n")
		expect(t, in.run(t, 2, "--abi", p.Name, "sh", "-c", `LD_LIBRARY_PATH= exec "$0"`, program), "gomca: 1\n")

		directory := "LD_LIBRARY_PATH=" + in.path("lib/"+p.Name)
		withRunpath := p.compile(t, "testdata/hello.c", "-Wl,--enable-new-dtags")
		expect(t, in.run(t, 2, "-x", directory, withRunpath), "gomca: 1\n")
		hydra := []string{peerFile(t, "mpich/bin/mpiexec"), "-hosts", "127.0.0.1", "-iface", "lo", "-n", "2", "env", directory, withRunpath}
		expect(t, jobtest.Run(t, hydra...), "gomca: 1\n")
	})
}

// Without a preload, libc comes before the core, and only the layer can wrap sigaction and wait.
func TestLayerIsAGuest(t *testing.T) {
	t.Parallel()
	in := installLayers(t, "plugins/mca_btl_sm")
	program := mpichPeer.compile(t, "testdata/guest.c", "-pthread", "-Wl,--enable-new-dtags")
	for _, mode := range []string{"handlers", "children"} {
		expect(t, in.run(t, 2, "-x", "LD_LIBRARY_PATH="+in.path("lib/mpich"), program, mode), "ok\n")
	}
}

func TestLayersAreInstalled(t *testing.T) {
	t.Parallel()
	built, in := installLayers(t), installed(t)
	jobtest.Run(t, "make", "-s", "-C", jobtest.Root(), "-o", "layers", "install-layers", "HAS_CGO=1", "OUT="+string(built), "PREFIX="+string(in)).Succeeded(t)
	expect(t, in.run(t, 2, "--abi", "openmpi", openMPIPeer.compile(t, "testdata/hello.c")), "gomca: 1\n")

	must(t, os.RemoveAll(in.path("lib/gomca/mpich")))
	in.run(t, 2, "--abi", "mpich", "true").Failed(t, "has no libraries for --abi mpich", "make")
}

func TestWrongABI(t *testing.T) {
	eachPeer(t, func(t *testing.T, in installation, p peer) {
		program := p.compile(t, "testdata/hello.c")
		in.run(t, 2, "--abi", p.other, program).Failed(t, p.soname, "use --abi "+p.Name)
		in.run(t, 2, "--abi", p.other, "sh", "-c", program).Failed(t, p.soname, "Use --abi "+p.Name)
		in.run(t, 2, "--abi", p.Name, in.compile(t, "testdata/hello.c")).Failed(t, "standard ABI", "--abi none")
		in.run(t, 2, "--abi", p.Name+"2", program).Failed(t, "--abi "+p.Name+"2", "mpich", "openmpi")
	})
}

func TestPeersBinariesWithoutABI(t *testing.T) {
	t.Parallel()
	in := install(t)
	loopback := []string{"-x", "UCX_NET_DEVICES=lo", "-x", "FI_TCP_IFACE=lo"}
	program := openMPIPeer.compile(t, "testdata/hello.c")
	in.run(t, 2, program).Failed(t, "2 jobs of one rank", "--abi openmpi")
	// Open MPI keeps files under this directory, which a rank that is stopped cannot remove.
	in.run(t, 2, "-x", "TMPDIR="+t.TempDir(), "--mca", "btl", "self", "sh", "-c", program).Failed(t, "2 jobs of one rank", "--abi openmpi")
	expect(t, in.run(t, 2, "--abi", "none", "sh", "-c", `printf %s "$OMPI_MCA_op"`), "")
	expect(t, in.run(t, 2, append(loopback, mpichPeer.compile(t, "testdata/hello.c"))...), "MPICH: 1\n")
}

func TestBinaryThatNeedsMore(t *testing.T) {
	t.Parallel()
	in := installLayers(t)
	for _, c := range []struct {
		peer                       peer
		symbol, library, complaint string
	}{
		{mpichPeer, "MPIR_Err_create_code", "-lmpi", "private symbols"},
		{mpichPeer, "mpi_init_f08_", "-l:libmpifort.so.12", "mpi_f08 library"},
		{openMPIPeer, "ompi_mpi_communicators", "-lmpi", "private symbols"},
		{openMPIPeer, "mpi_init_f08_", "-lmpi_usempif08", "mpi_f08 library"},
	} {
		source := writeSource(t, fmt.Sprintf("extern char %s[];\nint main(void) { return *%[1]s; }\n", c.symbol))
		in.run(t, 2, "--abi", c.peer.Name, c.peer.compile(t, source, "-fPIC", c.library)).Failed(t, c.symbol, c.complaint)
	}
}
