package sm_test

import (
	"testing"

	"github.com/gomca/gomca/components/coll/sm"
	"github.com/gomca/gomca/mca/coll/colltest"
)

func TestConformance(t *testing.T) { colltest.Run(t, sm.Component) }
