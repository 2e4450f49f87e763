package sm_test

import (
	"testing"

	"github.com/gomca/gomca/components/btl/sm"
	"github.com/gomca/gomca/mca/btl/btltest"
)

func TestConformance(t *testing.T) { btltest.Run(t, sm.Component) }
