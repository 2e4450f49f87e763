package fabrics_test

import (
	"cmp"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/progress"
	"github.com/gomca/gomca/mca/shm"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/params"
)

// sabotages gives the call whose failure raises each key. No call, no error.
var sabotages = map[string]map[string]mca.Key{
	"pml-ofi-tcp-matching": {
		"": "", "getinfo": errkey.OFIGetinfo, "open_fabric": errkey.OFIOpenFabric, "open_domain": errkey.OFIOpenDomain,
		"open_cq": errkey.OFIOpenCQ, "open_av": errkey.OFIAVOpen, "open_ep": errkey.OFIOpenEP, "bind_ep": errkey.OFIBind,
		"enable": errkey.OFIEPEnable, "getname": errkey.OFIGetname, "av_insert": errkey.OFIAVMap, "open_mr": errkey.OFIMRReg,
		"send_tagged": errkey.OFITsend, "recv_tagged": errkey.OFITrecv, "peek": errkey.OFIPeek, "cq_read": errkey.OFIPoll,
		"cancel": errkey.OFICancel, "try_again": errkey.OFIAgain, "close_ep": errkey.OFIEPClose, "close_mr": errkey.OFIMRClose,
		"close_av": errkey.OFIAVClose, "close_cq": errkey.OFICQClose, "close_domain": errkey.OFIDomainClose, "close_fabric": errkey.OFIFabricClose,
	},
	"pml-ofi-tcp": {"": "", unasked: "unavailable", "open_mr": errkey.OFIMRReg, "send_tagged": errkey.OFITsend, "cq_read": errkey.OFIPoll, "close_ep": errkey.OFIEPClose},
	"pml-ucx-staged": {
		"": "", "ucp_config_read": errkey.UCXConfig, "ucp_init_version": errkey.UCXInit, "ucp_worker_create": errkey.UCXWorker,
		"ucp_worker_get_address": errkey.UCXAddress, "ucp_worker_get_efd": errkey.UCXDescriptor, "ucp_ep_create": errkey.UCXConnect,
		"ucp_mem_map": errkey.UCXMemMap, "ucp_tag_send_nbx": errkey.UCXSend, "ucp_tag_recv_nbx": errkey.UCXRecv,
		"ucp_worker_arm": errkey.UCXArm, "ucp_ep_close_nbx": errkey.UCXDisconnect, "ucp_mem_unmap": errkey.UCXMemUnmap,
		hugeContext: errkey.MatchBits, unasked: "unavailable",
	},
	"spml-ucx-sm": {
		"": "", "ucp_mem_map": errkey.UCXMemMap, "ucp_rkey_pack": errkey.UCXRkeyPack, "ucp_worker_create": errkey.UCXWorker,
		"ucp_ep_rkey_unpack": errkey.UCXRkeyUnpack, "ucp_put_nbx": errkey.UCXPut, "ucp_get_nbx": errkey.UCXGet,
		"ucp_atomic_op_nbx": errkey.UCXAtomic, "ucp_worker_flush_nbx": errkey.UCXFlush, "ucp_mem_unmap": errkey.UCXMemUnmap,
	},
}

// The sabotages that the test does itself.
const (
	hugeContext = "huge context"
	unasked     = "not asked for" // as on a host whose card is down
)

// A process loads a library once, so this is the only test that opens a component in its own.
func TestEachFailureHasItsKeyAndLeavesNothingOpen(t *testing.T) {
	dir := t.TempDir()
	for name, keys := range sabotages {
		t.Run(name, func(t *testing.T) {
			f := fabrics.Named(t, name)
			pairs, env := f.Settings(t)
			settings := params.Of(pairs...).With(f.Prefix()+"library", saboteur(t, f.Component.Info().Name, f.Library(), dir))
			openObjects := filepath.Join(dir, f.Component.Info().Name)
			setenv(t, append(env, "SABOTAGE_OPEN="+openObjects))
			for call, key := range keys {
				t.Setenv("SABOTAGE", call)
				settings := settings
				if call == "try_again" {
					settings = settings.With(f.Prefix()+"retry_timeout", "50ms")
				}
				err := exercise(t, f.Component, settings.Scope(strings.TrimSuffix(f.Prefix(), "_")), call)
				fromLibrary := key != errkey.OFIAgain && call != hugeContext && call != unasked
				if key == "" && err != nil || key != "" && (!errors.Is(err, key) || fromLibrary && !strings.Contains(err.Error(), "Input/output error")) {
					t.Errorf("a failure of %q gave %v, want %q with the library's words", call, err, key)
				}
				if count, _ := os.ReadFile(openObjects); cmp.Or(string(count), "0") != "0" {
					t.Fatalf("a failure of %q left %s objects open", call, count)
				}
			}
		})
	}
}

func TestEveryKeyOfALibraryIsRaised(t *testing.T) {
	raised := map[mca.Key]bool{errkey.UCXLoad: true, errkey.OFILoad: true} // by TestAComponentThatIsAskedForFailsWithItsReason
	for _, keys := range sabotages {
		for _, key := range keys {
			raised[key] = true
		}
	}
	for _, e := range mca.Catalogue() {
		if prefix, _, _ := strings.Cut(string(e.Key), "_"); (prefix == "ucx" || prefix == "ofi") && !raised[e.Key] {
			t.Errorf("no test raises %s", e.Key)
		}
	}
}

// saboteur builds the library that stands in front of the real one.
func saboteur(t *testing.T, name, library, dir string) string {
	built := filepath.Join(dir, name+".so")
	if _, err := os.Stat(built); err == nil {
		return built
	}
	real := filepath.Dir(library)
	args := append(strings.Fields(os.Getenv("CGO_CPPFLAGS")), "-shared", "-fPIC", "-o", built, "testdata/"+name+".c",
		"-Wl,--no-as-needed", "-L"+real, "-Wl,-rpath,"+real, "-l:"+filepath.Base(library))
	if out, err := exec.Command("cc", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return built
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// exercise makes each call of a component's library, and returns what went wrong.
func exercise(t *testing.T, c mca.Component, values params.Values, sabotage string) error {
	engine, err := progress.New(progress.Options{})
	check(t, err)
	defer engine.Close()
	defer time.AfterFunc(20*time.Second, func() { engine.Close() }).Stop()
	env := mca.Env{Size: 1, Requested: sabotage != unasked, Params: values, Log: hclog.NewNullLogger()}
	if c, ok := c.(spml.Component); ok {
		return exerciseSPML(t, c, spml.Env{Env: env, Engine: engine})
	}
	m, err := c.(pml.Component).Open(pml.Env{Env: env, Engine: engine})
	if err != nil {
		return err
	}
	err = m.Start(t.Context(), mca.Job{Peers: []mca.Peer{{SameHost: true, Addr: m.Addr()}}})
	if err == nil {
		err = exercisePML(engine, m, sabotage)
	}
	return errors.Join(err, m.Close())
}

func exercisePML(engine *progress.Engine, m pml.Module, sabotage string) error {
	engine.Lock()
	defer engine.Unlock()
	post := func(op pml.Op) *pml.Request {
		r := &pml.Request{Op: op, Buffer: mca.Buffer{Bytes: make([]byte, 3000)}}
		if sabotage == hugeContext {
			r.Envelope.Context = math.MaxUint32
		}
		m.Post(r)
		return r
	}
	unmatched := post(pml.Recv)
	for deadline := time.Now().Add(10 * time.Second); sabotage == "ucp_worker_arm" && engine.Err() == nil && time.Now().Before(deadline); {
		engine.Unlock()
		time.Sleep(5 * time.Millisecond)
		engine.Lock()
	}
	engine.Turn()
	m.Cancel(unmatched)
	err := engine.Wait(&unmatched.Completion)
	for _, op := range []pml.Op{pml.Send, pml.Probe, pml.Recv} {
		if err == nil {
			err = engine.Wait(&post(op).Completion)
		}
	}
	return cmp.Or(err, engine.Err())
}

// exerciseSPML has two ranks share the engine.
func exerciseSPML(t *testing.T, c spml.Component, env spml.Env) (err error) {
	const size = 1 << 16
	var modules []spml.Module
	var job mca.Job
	for env.Size = 2; env.Rank < env.Size; env.Rank++ {
		file, fileErr := shm.Create("segment", size)
		check(t, fileErr)
		defer file.Close()
		memory, mapErr := shm.Map(file, 0, size)
		check(t, mapErr)
		env.Segment = spml.Segment{File: file, Bytes: memory}
		m, openErr := c.Open(env)
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, m.Close()) }()
		modules, job.Peers = append(modules, m), append(job.Peers, mca.Peer{Rank: env.Rank, SameHost: true, Addr: m.Addr()})
	}
	var access spml.Access
	for _, m := range modules {
		access, err = m.Start(t.Context(), job)
		check(t, err)
	}
	context, err := access.Carrier.NewContext()
	check(t, err)
	env.Engine.Lock()
	defer env.Engine.Unlock()
	// Nothing is in flight when a call fails, or UCX would rightly warn of it at the close.
	for _, op := range []spml.Op{spml.Get, spml.Quiet, spml.Put, spml.Quiet, spml.Update, spml.Quiet} {
		r := &spml.Request{Op: op, Data: make([]byte, 8), Atomic: spml.Atomic{Op: spml.Add, Width: 8}}
		context.Post(r)
		if err := env.Engine.Wait(&r.Completion); err != nil {
			return err
		}
	}
	return nil
}
