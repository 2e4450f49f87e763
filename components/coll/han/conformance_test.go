package han_test

import (
	"testing"

	"github.com/gomca/gomca/components/coll/han"
	"github.com/gomca/gomca/mca/coll/colltest"
)

func TestConformance(t *testing.T) { colltest.Run(t, han.Component) }
