package fabrics_test

import (
	"strings"
	"testing"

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

func TestConformance(t *testing.T) {
	for _, f := range fabrics.ForKits() {
		t.Run(f.Name, func(t *testing.T) {
			pairs, env := f.Settings()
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
