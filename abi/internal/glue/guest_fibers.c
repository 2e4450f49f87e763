//go:build libmpi

// Keeps a call from a fiber cheap. Go asks for the bounds of the thread's stack at each call
// that comes from outside them, and for the main thread libc finds those in /proc.
#define _GNU_SOURCE
#include <pthread.h>

#include "guest.h"

// The linker sends the library's own calls of pthread_getattr_np here. Go reads only the stack.
extern __typeof__(pthread_getattr_np) __real_pthread_getattr_np __attribute__((weak));

int __wrap_pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes) {
    static GOMCA_THREAD_LOCAL void *stack;
    static GOMCA_THREAD_LOCAL size_t size;
    if (!pthread_equal(thread, pthread_self())) return __real_pthread_getattr_np(thread, attributes);
    if (size) {
        pthread_attr_init(attributes);
        return pthread_attr_setstack(attributes, stack, size);
    }
    int error = __real_pthread_getattr_np(thread, attributes);
    if (!error) pthread_attr_getstack(attributes, &stack, &size);
    return error;
}
