package params_test

import (
	"testing"

	"github.com/gomca/gomca/params"
)

func TestAWrappedComponentInheritsItsOwnSettings(t *testing.T) {
	network := params.String("net", "default", "")
	set := func(name string, source params.Source) params.Setting {
		return params.Setting{Name: name, Value: name, Origin: params.Origin{Source: source}}
	}
	for _, c := range []struct {
		entries []params.Setting
		want    string
	}{
		{[]params.Setting{set("btl_tcp_net", params.SourceFile)}, "btl_tcp_net"},
		{[]params.Setting{set("btl_tcp_net", params.SourceCommandLine), set("btl_delay_net", params.SourceFile)}, "btl_delay_net"},
		{[]params.Setting{set("btl_tcp_net", params.SourceOverride), set("btl_delay_net", params.SourceCommandLine)}, "btl_tcp_net"},
		{[]params.Setting{set("btl_tcp_net", params.SourceOverride), set("btl_delay_net", params.SourceOverride)}, "btl_delay_net"},
	} {
		v := params.Settings{Entries: c.entries}.Scope("btl_delay").Inherit("btl_tcp")
		if network.Get(v) != c.want || v.Name(network) != c.want {
			t.Errorf("%v: got %s from %s, want %s", c.entries, network.Get(v), v.Name(network), c.want)
		}
	}
}
