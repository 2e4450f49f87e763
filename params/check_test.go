package params

import (
	"fmt"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	specs := []Spec{
		Size("eager_limit", 4096, "", Range(64, 65536)).Spec().Qualify("btl_sm", "btl_vader"),
		List("if_include", nil, "").Spec().Qualify("btl_tcp"),
	}
	env, file, override := Origin{Source: SourceEnvironment}, Origin{SourceFile, "/f", 3}, Origin{SourceOverride, "/o", 1}
	for name, tc := range map[string]struct {
		entries        []Setting
		warning, fault string
	}{
		"good":           {entries: []Setting{{"btl_vader_eager_limit", "8k", env}}},
		"absent":         {entries: []Setting{{"pml_ucx_tls", "any", env}}},
		"bad but beaten": {entries: []Setting{{"btl_sm_eager_limit", "8k", env}, {"btl_sm_eager_limit", "12x", file}}},
		"bad": {entries: []Setting{{"btl_sm_eager_limit", "1m", file}},
			fault: `bad value "1m" for btl_sm_eager_limit (file /f:3): out of range; expected a size in bytes from 64 to 65536`},
		"misspelt twice": {entries: []Setting{{"btl_tpc_if_include", "lo", env}, {"btl_tpc_if_include", "lo", file}},
			warning: "unknown parameter btl_tpc_if_include (environment); did you mean btl_tcp_if_include?"},
		"strict": {entries: []Setting{{"mca_base_strict", "on", env}, {"btl_tpc_if_include", "lo", file}},
			fault: "unknown parameter btl_tpc_if_include (file /f:3)"},
		"locked": {entries: []Setting{{"btl_sm_eager_limit", "4k", override}, {"btl_sm_eager_limit", "8k", env}},
			warning: `"8k" (environment) is ignored: the site fixes btl_sm_eager_limit = "4k" (override file /o:1)`},
		"locked to the same": {entries: []Setting{{"btl_sm_eager_limit", "4k", override}, {"btl_sm_eager_limit", "4096", env}}},
		"locked quietly": {entries: []Setting{
			{"btl_sm_eager_limit", "4k", override}, {"btl_sm_eager_limit", "8k", env}, {"mca_base_suppress_override_warning", "1", env}}},
		"synonyms disagree": {entries: []Setting{{"btl_sm_eager_limit", "4k", env}, {"btl_vader_eager_limit", "8k", env}},
			warning: `btl_vader_eager_limit = "8k" (environment) is ignored`},
	} {
		warnings, err := Settings{Entries: tc.entries}.Check(specs, "pml_ucx")
		if len(warnings) != min(len(tc.warning), 1) || !strings.Contains(strings.Join(warnings, ""), tc.warning) {
			t.Errorf("%s: warnings %q, want %q", name, warnings, tc.warning)
		}
		if (err == nil) != (tc.fault == "") || !strings.Contains(fmt.Sprint(err), tc.fault) {
			t.Errorf("%s: error %v, want %q", name, err, tc.fault)
		}
	}
}
