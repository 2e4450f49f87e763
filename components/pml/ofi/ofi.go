//go:build ofi && cgo

// Package ofi is the pml over libfabric's tagged messages, which Open MPI calls
// pml/cm with mtl/ofi. Importing it links it into a program, which then needs no
// relay. It needs the build tag ofi.
package ofi

import (
	"errors"
	"os"

	"github.com/gomca/gomca/components/internal/clib"
	"github.com/gomca/gomca/components/internal/ofi"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/errkey"
	"github.com/gomca/gomca/mca/pml"
	"github.com/gomca/gomca/mca/tagpml"
	"github.com/gomca/gomca/params"
)

var matching = params.Enum("matching", "auto", []string{"auto", "provider", "software"},
	"Who matches messages with receives. Under auto the provider does if it drives hardware that can; libfabric's own queues are linear, and hold few receives.",
	params.Level(5))

// Component is pml/ofi.
var Component = pml.Component{
	Name: "ofi", Aliases: []string{"cm", "mtl/ofi"}, Priority: 25, Needs: ofi.Needs,
	Params: append([]params.Decl{matching, tagpml.UnexpectedLimit}, ofi.Params...),
	Open:   open,
}

func init() { mca.Link(Component) }

func open(env pml.Env) (_ pml.Module, err error) {
	defer func() { err = clib.Refusal(env.Env, err) }()
	who := matching.Get(env.Params)
	if who == "provider" {
		// With dynamic buffers rxm gives a truncated receive the sender of an earlier
		// message, and it cannot claim or truncate a message that it has sent in segments.
		if err := errors.Join(os.Setenv("FI_OFI_RXM_ENABLE_DYN_RBUF", "0"), os.Setenv("FI_OFI_RXM_SAR_LIMIT", "0")); err != nil {
			return nil, err
		}
	}
	e, err := ofi.Open(env.Env)
	if err != nil {
		return nil, err
	}
	switch {
	case who == "software" || who == "auto" && !e.MatchesInHardware():
		return matchInSoftware(env, e)
	case !e.CanPeek():
		err := errkey.OFIPeek.Errorf("%s cannot look for a message: leave pml_ofi_matching at auto", e)
		return nil, errors.Join(err, e.Close())
	}
	return tagpml.New(env, e, tagpml.Options{Name: "pml/ofi", RetryTimeout: ofi.RetryTimeout.Get(env.Params), TCP: e.TCP})
}
