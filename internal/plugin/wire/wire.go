// Package wire is the gRPC protocol between a rank and its plugins, as specified
// in docs/plugin-protocol.md, and the other messages of start-up. Components
// have no need of it.
package wire

//go:generate sh -c "protoc --go_out=. --go_opt=paths=source_relative --go-grpc_out=. --go-grpc_opt=paths=source_relative *.proto"

import (
	"github.com/gomca/gomca/mca"
	"github.com/gomca/gomca/mca/ring"
	"github.com/gomca/gomca/params"
)

const (
	// Version is the version of the protocol.
	Version = 1

	// CookieKey is set to CookieValue in the environment of a plugin.
	CookieKey, CookieValue = "GOMCA_PLUGIN", "component"

	// KnownVariable is where mcarun puts a [Known] for its ranks. Plugins do not get it.
	KnownVariable = "GOMCA_PLUGINS"

	// Lifeline is the plugin's descriptor that carries descriptors, and whose end
	// is the rank's.
	Lifeline = 3
)

// Describe gives the part of a description that every framework has.
func Describe(info mca.Info) *Description {
	d := &Description{
		Framework: info.Framework, Name: info.Name, Version: info.Version, Aliases: info.Aliases, Priority: int32(info.Priority),
		Relays: info.Relays, Devices: info.Needs.Devices, ByName: info.Needs.ByName, Variable: info.Needs.Variable, BetweenHosts: info.Needs.BetweenHosts,
		RingVersion: ring.Version,
	}
	for _, s := range info.Params {
		d.Parameters = append(d.Parameters, &Parameter{
			Name: s.Name, Kind: string(s.Kind), Default: s.Default, Help: s.Help, Level: int32(s.Level),
			Choices: s.Choices, Min: s.Min, Max: s.Max, Synonyms: s.Synonyms,
		})
	}
	return d
}

// Needs says when the component is worth opening.
func (d *Description) Needs() mca.Needs {
	return mca.Needs{Devices: d.Devices, ByName: d.ByName, Variable: d.Variable, BetweenHosts: d.BetweenHosts}
}

// Decls returns the component's parameters.
func (d *Description) Decls() []params.Decl {
	var decls []params.Decl
	for _, p := range d.Parameters {
		decls = append(decls, params.Spec{
			Name: p.Name, Kind: params.Kind(p.Kind), Default: p.Default, Help: p.Help, Level: int(p.Level),
			Choices: p.Choices, Min: p.Min, Max: p.Max, Synonyms: p.Synonyms,
		})
	}
	return decls
}

// Values returns the settings as the component sees them.
func (d *Description) Values(settings params.Settings) params.Values {
	aliases := mca.Info{Framework: d.Framework, Aliases: d.Aliases}.AliasPrefixes()
	return settings.Scope(d.Framework+"_"+d.Name, aliases...)
}

// EncodeSettings is the inverse of [DecodeSettings].
func EncodeSettings(settings params.Settings) []*Setting {
	var encoded []*Setting
	for _, e := range settings.Entries {
		encoded = append(encoded, &Setting{
			Name: e.Name, Value: []byte(e.Value), Source: string(e.Origin.Source), File: []byte(e.Origin.File), Line: int32(e.Origin.Line),
		})
	}
	return encoded
}

// DecodeSettings returns the assignments, with their origins.
func DecodeSettings(encoded []*Setting) (settings params.Settings) {
	for _, e := range encoded {
		origin := params.Origin{Source: params.Source(e.Source), File: string(e.File), Line: int(e.Line)}
		settings.Entries = append(settings.Entries, params.Setting{Name: e.Name, Value: string(e.Value), Origin: origin})
	}
	return settings
}

// EncodePeers is the inverse of [DecodePeers].
func EncodePeers(peers ...mca.Peer) []*Peer {
	encoded := make([]*Peer, len(peers))
	for i, p := range peers {
		encoded[i] = &Peer{Rank: int32(p.Rank), SameHost: p.SameHost, Addr: []byte(p.Addr)}
	}
	return encoded
}

// DecodePeers returns peers as components see them.
func DecodePeers(encoded ...*Peer) []mca.Peer {
	peers := make([]mca.Peer, len(encoded))
	for i, p := range encoded {
		peers[i] = mca.Peer{Rank: int(p.GetRank()), SameHost: p.GetSameHost(), Addr: string(p.GetAddr())}
	}
	return peers
}
