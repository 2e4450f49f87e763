// Package fabrics holds the tests of the components for UCX, libfabric and uGNI.
package fabrics
