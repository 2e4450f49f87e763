package datatype

import "github.com/gomca/gomca/internal/runtime/signature"

// TypeSignature returns t's signature, which it keeps. Basic gives those of the basic types.
func (t *Type) TypeSignature(basic func(*Type) *signature.Signature) *signature.Signature {
	if s := t.signature.Load(); s != nil {
		return s
	}
	var parts []signature.Part
	for _, m := range t.members {
		parts = append(parts, signature.Part{Of: m.of.TypeSignature(basic), Count: m.count})
	}
	if t.members == nil && t.size > 0 {
		t.signature.Store(basic(t))
	} else {
		t.signature.Store(signature.Sequence("", parts...))
	}
	return t.signature.Load()
}
