package cabi

import (
	"strings"
	"testing"

	"github.com/gomca/gomca/abi/internal/spec"
	"github.com/gomca/gomca/internal/objects/errclass"
)

func TestErrorClassesHaveTheNumbersOfTheABI(t *testing.T) {
	for _, d := range spec.AllConstants {
		for _, c := range d.Constants {
			code := errclass.Code(c.Value)
			switch {
			case c.Name == "ERR_LASTCODE" && code == errclass.LastCode:
			case strings.HasPrefix(c.Name, "ERR_") && code.Error() != "MPI_"+c.Name:
				t.Errorf("%d is MPI_%s in the ABI, and %v in Go", c.Value, c.Name, code)
			}
		}
	}
}
