package direct_test

import (
	"testing"

	"github.com/gomca/gomca/components/spml/direct"
	"github.com/gomca/gomca/mca/spml/spmltest"
)

func TestConformance(t *testing.T) { spmltest.Run(t, direct.Component) }

func TestConformanceOverTCP(t *testing.T) { spmltest.Run(t, direct.Component, "btl", "self,tcp") }
