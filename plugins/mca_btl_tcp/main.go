// Command mca_btl_tcp is btl/tcp as a plugin.
package main

import (
	"github.com/gomca/gomca/components/btl/tcp"
	"github.com/gomca/gomca/mca/btl"
)

func main() { btl.Serve(tcp.Component) }
