// Loading a C library into a Go process.
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

// The signals that fabric libraries take over, and that Go needs for itself.
static const int kept_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGINT, SIGTERM, SIGHUP};

struct handlers {
	struct sigaction of[sizeof kept_signals / sizeof *kept_signals];
};

static inline void save_handlers(struct handlers *h) {
	for (size_t i = 0; i < sizeof h->of / sizeof *h->of; i++)
		sigaction(kept_signals[i], NULL, &h->of[i]);
}

static inline void restore_handlers(const struct handlers *h) {
	for (size_t i = 0; i < sizeof h->of / sizeof *h->of; i++)
		sigaction(kept_signals[i], &h->of[i], NULL);
}

// load_library sets the defaults, which are pairs of a name and a value, in C's
// environment, and fills table with the named functions. Both lists end with NULL.
// It returns 0 after writing the reason to why.
static inline int load_library(const char *path, const char *const *defaults, const char *const *names, void **table, char *why, size_t room) {
	for (; *defaults; defaults += 2)
		setenv(defaults[0], defaults[1], 0);
	struct handlers go;
	save_handlers(&go);
	void *library = dlopen(path, RTLD_NOW | RTLD_NODELETE);
	restore_handlers(&go);
	while (library && *names && (*table++ = dlsym(library, *names)))
		names++;
	if (*names)
		snprintf(why, room, "%s", dlerror());
	return !*names;
}
