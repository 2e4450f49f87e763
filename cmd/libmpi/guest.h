// What lets Go's runtime live in a C process.
#pragma once

extern int gomca_running; // Go has started, in this very process

void gomca_start(void);

// Call this before any Go function.
static inline void gomca_ready(void) {
    if (__builtin_expect(!__atomic_load_n(&gomca_running, __ATOMIC_ACQUIRE), 0)) gomca_start();
}
