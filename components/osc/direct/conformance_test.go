package direct_test

import (
	"testing"

	"github.com/gomca/gomca/components/osc/direct"
	"github.com/gomca/gomca/mca/osc/osctest"
)

func TestConformance(t *testing.T) { osctest.Run(t, direct.Component) }
