// Package regcache keeps a program's buffers registered with a device from one transfer
// to the next. The kernel tells it when their pages go, so it hooks no allocator, and is
// as safe for Go's heap as for C's.
package regcache
