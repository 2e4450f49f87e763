//go:build pmix && cgo

package main

import _ "github.com/gomca/gomca/components/bootstrap/pmix" // for its section of the reference
