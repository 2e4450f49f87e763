package mpi_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

// configuration is a way to carry messages.
type configuration struct {
	name   string
	params map[string]string
}

var configurations = []configuration{
	{name: "auto"},
	{name: "plugin", params: map[string]string{"mca_base_placement": "plugin"}},
	{name: "linked", params: map[string]string{"mca_base_placement": "linked"}},
	{name: "tcp", params: map[string]string{"btl": "self,tcp"}},
}

// check is a part of a job. It runs on every rank, with a communicator of its own.
type check func(t *testing.T, w *mpi.Comm)

// suite lists, for each size of job, the checks that run under every configuration.
var suite = map[int][]check{}

// everywhere adds checks to the suite. Call it as "var _ = everywhere(...)".
func everywhere(ranks int, checks ...check) bool {
	suite[ranks] = append(suite[ranks], checks...)
	return true
}

// TestSuite starts one job for each configuration and size, since starting a job
// costs more than most checks.
func TestSuite(t *testing.T) {
	installPlugins(t)
	for _, c := range configurations {
		for ranks, checks := range suite {
			t.Run(fmt.Sprintf("%s/%d", c.name, ranks), func(t *testing.T) {
				mpitest.Job{Ranks: ranks, Params: c.params}.Run(t, func(t *testing.T, w *mpi.Comm) { runChecks(t, w, checks) })
			})
		}
	}
}

// plugins are installed for every configuration.
var plugins = []string{"plugins/mca_btl_self", "plugins/mca_btl_sm", "plugins/mca_btl_tcp", "plugins/mca_pml_ob1", "plugins/mca_osc_direct"}

func installPlugins(t *testing.T) {
	const installed = "GOMCA_TEST_PLUGINS" // ranks come this way too
	if os.Getenv(installed) == "" {
		t.Setenv(installed, "1")
		t.Setenv("OMPI_MCA_mca_base_component_path", jobtest.Install(t, plugins...))
	}
}

func TestSuiteOnFabrics(t *testing.T) {
	for _, run := range fabrics.Runs("pml", "btl") {
		for ranks, checks := range suite {
			t.Run(fmt.Sprintf("%s/%d", run, ranks), func(t *testing.T) {
				overTheFabric := map[string]string{"coll": "^sm"}
				mpitest.Job{Ranks: ranks, Env: run.Env(t), Params: overTheFabric}.Run(t, func(t *testing.T, w *mpi.Comm) { runChecks(t, w, checks) })
			})
		}
	}
}

func runChecks(t *testing.T, w *mpi.Comm, checks []check) {
	for _, check := range checks {
		own := must(w.Dup())
		check(t, own)
		ok(t, own.Free())
	}
}

// must panics, which ends the job with the caller's line, on an error.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ok(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %.300s, want %.300s", fmt.Sprintf("%+v", got), fmt.Sprintf("%+v", want))
	}
}

// refused holds an error to its class, and to naming its cause.
func refused(t *testing.T, err, class error, cause string) {
	t.Helper()
	if !errors.Is(err, class) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q that names %q", err, class, cause)
	}
}

func errorOf[T any](_ T, err error) error { return err }
