# The libraries of other MPIs' ABIs: a directory for each, beside the core's. See docs/abis.md.
LAYER_BUILD  = $(OUT)/build
LAYER_CFLAGS = -O1 -fPIC -fno-plt -ffunction-sections -Wall -Wno-maybe-uninitialized -Iabi/layers
# An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH, where MPICH's libmpi_abi may be.
LINK_LAYER   = $(CC) $(LDFLAGS) -shared -Wl,-soname,$(@F),-z,nodelete,--gc-sections,--version-script,abi/layers/exports.map \
	-Wl,--disable-new-dtags,-rpath,'$$ORIGIN:$$ORIGIN/..',--no-as-needed -o $@
LAYER_HEADERS = $(wildcard abi/layers/*.h abi/layers/*/*.h) abi/internal/glue/adapters.h abi/libmpi/include/mpi.h abi/libmpi/include/mpi-ext.h

# mcarun preloads each library by a second name, which no program's RPATH holds.
NAME_PRELOAD = ln -sf $(@F) $(@D)/preload-$(@F)

LAYERS = $(OUT)/lib/mpich/libmpi.so.12 $(OUT)/lib/mpich/libmpich.so.12 \
	$(OUT)/lib/openmpi/libmpi.so.40 $(OUT)/lib/openmpi/libmpi_usempif08.so.40

.PHONY: layers linked-layers install-layers

layers: lib ## build the libraries of MPICH's and Open MPI's ABIs into lib/
ifneq ($(HAS_CGO),)
	$(GO) run ./abi/internal/foreign/gen "$(LAYER_BUILD)"
	$(MAKE) --no-print-directory linked-layers
endif

linked-layers: $(LAYERS)
	@:

# The core's wrappers of sigaction and wait come after libc's when only a layer needs the core, so a layer has them too.
LAYER_GUEST = $(LAYER_BUILD)/guest_signals.o $(LAYER_BUILD)/guest_wait.o
$(LAYER_BUILD)/guest_%.o: abi/internal/glue/guest_%.c abi/internal/glue/guest.h
	$(CC) $(LAYER_CFLAGS) -DGOMCA_LAYER -c -o $@ $<

# layer has the rules of the ABI $(1), whose library is $(2).
define layer
COMPILE_$(1) = $$(CC) $$(LAYER_CFLAGS) -Iabi/layers/$(1) -I$$(LAYER_BUILD)/$(1) -c -o $$@ $$<
$$(LAYER_BUILD)/$(1)/%.o: $$(LAYER_BUILD)/$(1)/%.c $$(LAYER_BUILD)/$(1)/constants.h $$(LAYER_HEADERS)
	$$(COMPILE_$(1))
$$(LAYER_BUILD)/$(1)/%.o: abi/layers/$(1)/%.c $$(LAYER_BUILD)/$(1)/constants.h $$(LAYER_HEADERS)
	$$(COMPILE_$(1))
$$(LAYER_BUILD)/$(1)/%.o: abi/layers/%.c $$(LAYER_BUILD)/$(1)/constants.h $$(LAYER_HEADERS)
	$$(COMPILE_$(1))
$$(OUT)/lib/$(1)/$(2): $$(patsubst %,$$(LAYER_BUILD)/$(1)/%.o,functions symbols abi layer callbacks refusals) $$(LAYER_GUEST)
	mkdir -p $$(@D)
	$$(LINK_LAYER) $$^ $$(OUT)/lib/libmpi_abi.so.1 -ldl
	$$(NAME_PRELOAD)
	ln -sf $$(@F) $$(@D)/libmpi.so
endef
$(eval $(call layer,mpich,libmpi.so.12))
$(eval $(call layer,openmpi,libmpi.so.40))

# Debian's name for MPICH's library.
$(OUT)/lib/mpich/libmpich.so.12: $(LAYER_GUEST) $(OUT)/lib/mpich/libmpi.so.12
	$(LINK_LAYER) $^ -ldl
	$(NAME_PRELOAD)

# This is empty. Open MPI's mpifort links it into programs that do not use mpi_f08, too.
$(OUT)/lib/openmpi/libmpi_usempif08.so.40: $(OUT)/lib/openmpi/libmpi.so.40
	$(LINK_LAYER) $^
	$(NAME_PRELOAD)

install-layers: layers
ifneq ($(HAS_CGO),)
	install -d "$(DESTDIR)$(PREFIX)/lib/gomca"
	tar -c -C "$(OUT)/lib" mpich openmpi | tar -x --no-same-owner -C "$(DESTDIR)$(PREFIX)/lib/gomca"
	chmod -R a+rX "$(DESTDIR)$(PREFIX)/lib/gomca/mpich" "$(DESTDIR)$(PREFIX)/lib/gomca/openmpi"
endif
