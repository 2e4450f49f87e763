// A saboteur stands in front of a real library. It fails the call that
// SABOTAGE names, and keeps the number of open objects in the file SABOTAGE_OPEN.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int doomed(const char *call) {
	const char *name = getenv("SABOTAGE");
	return name && !strcmp(name, call);
}

static void count(int change) {
	static int open_objects;
	FILE *file = fopen(getenv("SABOTAGE_OPEN"), "w");
	fprintf(file, "%d", open_objects += change);
	fclose(file);
}

static int in_library(void *address) {
	Dl_info info;
	return dladdr(address, &info) && (strstr(info.dli_fname, "/libuc") || strstr(info.dli_fname, "/libfabric"));
}

// The library's calls of its own functions are left alone.
#define OWN_CALL in_library(__builtin_return_address(0))
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
