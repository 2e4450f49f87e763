package pml_test

import (
	"testing"

	"github.com/gomca/gomca/components/pml/ob1"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/pml/pmltest"
)

func TestAnObservedModuleConforms(t *testing.T) {
	pmltest.Run(t, pml.Component{Name: "observed", UsesBTL: true, Open: func(env pml.Env) (pml.Module, error) {
		inner, err := ob1.Component.Open(env)
		return pml.Observe(env, inner, func(r *pml.Request) {
			if r.Op.Receives() && r.Status.Matched == r.Status.Cancelled {
				panic("a receive was shown before its status was final")
			}
		}), err
	}}, "btl_tcp_if_include", "lo")
}
