package tcp_test

import (
	"testing"

	"github.com/gomca/gomca/components/btl/tcp"
	"github.com/gomca/gomca/mca/btl/btltest"
)

func TestConformance(t *testing.T) { btltest.Run(t, tcp.Component, "btl_tcp_if_include", "lo") }
