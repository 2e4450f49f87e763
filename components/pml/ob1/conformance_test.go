package ob1_test

import (
	"testing"

	"github.com/gomca/gomca/components/pml/ob1"
	"github.com/gomca/gomca/mca/pml/pmltest"
)

func TestConformance(t *testing.T) { pmltest.Run(t, ob1.Component) }
