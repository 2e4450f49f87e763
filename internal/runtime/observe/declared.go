package observe

import "github.com/gomca/gomca/internal/runtime/signature"

// Declared is what only an entry knows of a call's messages. A nil type is untyped.
type Declared struct {
	Send, Recv  signature.Source
	Nonblocking bool // their buffers stay in use after the call
}

// BeginMessage is Begin for a call that sends or receives elements of one type.
func BeginMessage(elements signature.Source, nonblocking bool) *Call {
	if !On {
		return nil
	}
	return beginMessage(elements, nonblocking)
}

// beginMessage stays a call, which keeps BeginMessage small enough to be inlined.
//
//go:noinline
func beginMessage(elements signature.Source, nonblocking bool) *Call {
	return begin().Declare(Declared{elements, elements, nonblocking})
}

// Declare describes the messages that the call begins from now on. It returns c, which may be nil.
func (c *Call) Declare(d Declared) *Call {
	if c != nil {
		c.declared = d
	}
	return c
}

// Declared returns what Declare was last given in this call, which may be nil.
func (c *Call) Declared() Declared {
	if c == nil {
		return Declared{}
	}
	return c.declared
}
