// Package toy is a whole framework, whose components greet a rank. A program that
// imports it has the framework, and the component plain linked.
package toy

import (
	"context"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/gomca/gomca/internal/plugin"
	"github.com/gomca/gomca/internal/plugin/supervisor"
	"github.com/gomca/gomca/internal/plugin/wire"
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/params"
	"github.com/gomca/gomca/registry"
)

// Component describes a toy.
type Component struct {
	Name     string
	Priority int
	Params   []params.Decl
	Open     func(mca.Env) (Module, error)
}

// Info describes the component.
func (c Component) Info() mca.Info {
	return mca.Info{Framework: "toy", Name: c.Name, Version: mca.Version, Priority: c.Priority, Params: params.Specs(c.Params...)}
}

// Module is an open toy.
type Module interface {
	Greet() (string, error)
	Close() error
}

// Framework is the value that the registry works from.
var Framework = &registry.Framework{
	Name:    "toy",
	Title:   "greeting layer",
	Scope:   registry.PerJob,
	Proxy:   proxy,
	Open:    registry.Opener(func(c Component, env mca.Env) (Module, error) { return c.Open(env) }),
	AtStart: true,
}

func init() {
	registry.Register(Framework)
	mca.Link(New("plain", 10))
}

// New returns a component that greets with the word that its parameter gives.
func New(name string, priority int) Component {
	word := params.String("word", "hello", "What the greeting begins with.")
	open := func(env mca.Env) (Module, error) {
		return greeting(fmt.Sprintf("%s from %s to rank %d", word.Get(env.Params), name, env.Rank)), nil
	}
	return Component{Name: name, Priority: priority, Params: []params.Decl{word}, Open: open}
}

type greeting string

func (g greeting) Greet() (string, error) { return string(g), nil }
func (greeting) Close() error             { return nil }

// proxy is the rank's side of a plugin.
func proxy(e supervisor.Executable) mca.Component {
	open := func(env mca.Env) (Module, error) {
		m, err := e.Open(env)
		return remote{m}, err
	}
	return Component{Name: e.Name, Priority: int(e.Priority), Params: e.Decls(), Open: open}
}

type remote struct{ *supervisor.Module }

func (r remote) Greet() (string, error) {
	defer r.Limit("Greet", supervisor.TimeoutCall)()
	var reply wrapperspb.StringValue
	err := r.Conn.Invoke(r.Life, "/toy.Toy/Greet", &wire.Empty{}, &reply)
	return reply.Value, err
}

// Serve runs a component as a plugin.
func Serve(c Component) { plugin.Serve(wire.Describe(c.Info()), &server{component: c}) }

type server struct {
	Module
	component Component
}

// Register declares by hand the one call that protoc would generate.
func (s *server) Register(r grpc.ServiceRegistrar) {
	greet := func(any, context.Context, func(any) error, grpc.UnaryServerInterceptor) (any, error) {
		text, err := s.Greet()
		return wrapperspb.String(text), err
	}
	r.RegisterService(&grpc.ServiceDesc{ServiceName: "toy.Toy", Methods: []grpc.MethodDesc{{MethodName: "Greet", Handler: greet}}}, nil)
}

func (s *server) Open(_ context.Context, session *plugin.Session, _ *wire.OpenRequest) (_ plugin.Module, err error) {
	s.Module, err = s.component.Open(session.Env)
	return s.Module, err
}

func (*server) Start(context.Context, mca.Job) (*wire.Started, error) { return &wire.Started{}, nil }
