package coll_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gomca/gomca/internal/objects/coll"
	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
	"github.com/gomca/gomca/mpi"
	"github.com/gomca/gomca/mpi/mpitest"
)

// holdWithJobsSettings runs trials as the job's own parameters say.
func holdWithJobsSettings(t *testing.T, launch mpitest.Job, shared bool) {
	launch.Ranks = 3
	launch.Run(t, func(t *testing.T, _ *mpi.Comm) {
		withProcess(t, func(j *job) {
			group := ranksFrom(0, 3)
			c := coll.New(j.process, j.context, j.process.Rank(), group)
			j.hold(setting{name: t.Name()}, c, j.trials(group, group, group)[:40])
			if c.HasSegment() != shared {
				t.Errorf("the communicator has shared memory: %v", c.HasSegment())
			}
		})
	})
}

func TestSelection(t *testing.T) {
	for settings, shared := range map[string]bool{
		"mca_base_placement=plugin":              true,
		"mca_base_placement=plugin btl=self,tcp": false,
		"coll=sm":                                true,
		"coll=^sm":                               false,
		"coll_sm_enable=0":                       false,
		"coll=^hcoll":                            true,
		"coll=self,libnbc,tuned":                 false,
	} {
		t.Run(settings, func(t *testing.T) {
			parameters := map[string]string{}
			for setting := range strings.FieldsSeq(settings) {
				name, value, _ := strings.Cut(setting, "=")
				parameters[name] = value
			}
			if parameters["mca_base_placement"] != "" && os.Getenv("GOMCA_MPITEST") == "" {
				parameters["mca_base_component_path"] = jobtest.Install(t, "plugins/mca_btl_self", "plugins/mca_btl_sm", "plugins/mca_btl_tcp",
					"plugins/mca_pml_ob1", "plugins/mca_coll_basic", "plugins/mca_coll_sm", "plugins/mca_coll_han")
			}
			holdWithJobsSettings(t, mpitest.Job{Params: parameters}, shared)
		})
	}
}

func TestSharedMemoryStaysOnUnderAFabric(t *testing.T) {
	for _, run := range fabrics.Runs("pml") {
		t.Run(fmt.Sprint(run), func(t *testing.T) { holdWithJobsSettings(t, mpitest.Job{Env: run.Env(t)}, true) })
	}
}
