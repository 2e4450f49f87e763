package fabrics_test

import (
	"testing"

	"github.com/gomca/gomca/internal/testing/jobtest/fabrics"
)

func TestFinalizeEndsWaitsThatAreInVain(t *testing.T) {
	for _, run := range fabrics.Runs("pml", "btl") {
		t.Run(run.String(), func(t *testing.T) {
			t.Parallel()
			receive := job(t, run, "-n 2 --timeout 30 -- desert wait").Start(t)
			send := job(t, run, "-n 2 --timeout 30 -- desert send").Start(t)
			if result := job(t, run, "-n 2 -- freed unmatched").Run(t); result.Succeeded(t) != "" {
				t.Errorf("the library has complained: %v", result)
			}
			receive.Wait().Failed(t, "rank 1 has called Finalize, and has sent no message")
			send.Wait().Failed(t, "rank 1 has called Finalize, while rank 0 waits to send")
		})
	}
}
