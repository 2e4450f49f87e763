package tests

import (
	"strings"
	"testing"
)

func TestADisagreementThatNoRankSeesFailsFinalize(t *testing.T) {
	for _, flags := range []string{"", "--mca btl self,tcp", "--mca mca_base_placement plugin"} {
		for _, where := range []string{"world", "intercommunicator"} {
			t.Run(where+" "+flags, func(t *testing.T) {
				t.Parallel()
				result := scenario(t, 2, append(strings.Fields(flags), "--", "roots", where)...).Run(t)
				if result.Status == 0 || !strings.Contains(result.Stderr, "the ranks disagreed in a call of Bcast") {
					t.Error(result)
				}
			})
		}
	}
}
