package fabrics_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gomca/gomca/internal/testing/jobtest"
	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
	"github.com/gomca/gomca/mca/btl"
	"github.com/gomca/gomca/mca/btl/btltest"
	"github.com/gomca/gomca/mca/osc"
	"github.com/gomca/gomca/mca/osc/osctest"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/pml/pmltest"
	"github.com/gomca/gomca/mca/spml"
	"github.com/gomca/gomca/mca/spml/spmltest"
)

func setenv(t *testing.T, env []string) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

// alone is set in a process that tests one fabric.
const alone = "GOMCA_TEST_ONE_FABRIC"

func TestConformance(t *testing.T) {
	for _, f := range fabrics.ForKits() {
		t.Run(f.Name, func(t *testing.T) {
			if fabrics.Vendors() && os.Getenv(alone) == "" {
				// These kits mostly wait for libfabric to load, and each needs its own environment.
				t.Parallel()
				only := "-test.run=^TestConformance$/^" + f.Name + "$"
				env := []string{alone + "=1", "GOMCA_TEST_FABRICS=vendors", "GOMCA_TEST_FABRIC_LIBRARIES=" + os.Getenv("GOMCA_TEST_FABRIC_LIBRARIES")}
				jobtest.Job{Argv: []string{os.Args[0], only}, Env: env, Timeout: 10 * time.Minute}.Run(t).Succeeded(t)
				return
			}
			pairs, env := f.Settings(t)
			setenv(t, env)
			switch c := f.Component.(type) {
			case btl.Component:
				btltest.Run(t, c, pairs...)
			case pml.Component:
				pmltest.Run(t, c, pairs...)
			case osc.Component:
				osctest.Run(t, c, pairs...)
			case spml.Component:
				spmltest.Run(t, c, pairs...)
			}
		})
	}
}
