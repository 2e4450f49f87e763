package basic_test

import (
	"testing"

	"github.com/gomca/gomca/components/coll/basic"
	"github.com/gomca/gomca/mca/coll/colltest"
)

func TestConformance(t *testing.T) { colltest.Run(t, basic.Component) }
