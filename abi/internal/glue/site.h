// Finds where the program has called the library, for package observe.
#pragma once

#include <stdint.h>

#pragma GCC visibility push(hidden)

extern int gomca_sites_wanted;
uintptr_t gomca_find_site(uintptr_t function);

#pragma GCC visibility pop

// gomca_site is the return address in the program, or 0. Function tells the callers of this apart.
static inline uintptr_t gomca_site(uintptr_t function) { return __builtin_expect(gomca_sites_wanted, 0) ? gomca_find_site(function) : 0; }
