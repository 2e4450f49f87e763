# The Fortran bindings, which are generated as they are built. See docs/fortran.md.
GFORTRAN      ?= gfortran
HAS_FORTRAN   := $(if $(HAS_CGO),$(shell test "$$($(GFORTRAN) -dumpversion 2>/dev/null | cut -d. -f1)" -ge 10 2>/dev/null && echo 1))
FORTRAN_BUILD  = $(OUT)/build/fortran
FORTRAN_CFLAGS = -O1 -fPIC -fno-plt -fvisibility=hidden -Wall -Iabi/fortran/src
FORTRAN_HEADERS = $(wildcard abi/fortran/src/*.h)
FORTRAN_LIB    = libgomca_fortran.so

.PHONY: fortran linked-fortran install-fortran
all: fortran
install: install-fortran

# fortran_objects has the rules for the C of the ABI $(1), with the flags $(2) and the headers $(3).
define fortran_objects
$$(FORTRAN_BUILD)/$(1)/%.o: abi/fortran/src/%.c $$(FORTRAN_BUILD)/$(1)/abi.h $$(FORTRAN_HEADERS) $(3)
	$$(CC) $$(FORTRAN_CFLAGS) -I$$(@D) $(2) -c -o $$@ $$<
$$(FORTRAN_BUILD)/$(1)/entries.o: $$(FORTRAN_BUILD)/$(1)/entries.c $$(FORTRAN_BUILD)/$(1)/abi.h $$(FORTRAN_HEADERS) $(3)
	$$(CC) $$(FORTRAN_CFLAGS) -I$$(@D) $(2) -c -o $$@ $$<
FORTRAN_OBJECTS_$(1) = $$(patsubst %,$$(FORTRAN_BUILD)/$(1)/%.o,entries arguments attributes callbacks)
endef
$(eval $(call fortran_objects,standard,-Iabi/libmpi/include,abi/libmpi/include/mpi.h))

# fortran_pkgconfig adds Fortran's file to those that pkgconfig wrote into $(1).
fortran_pkgconfig = sed 's/^Description:.*/Description: MPI for Fortran/; s/-lmpi_abi/-lgomca_fortran &/' "$(1)/gomca.pc" >"$(1)/gomca-fort.pc"

fortran: lib ## build the Fortran library and modules into lib/ and include/
ifeq ($(HAS_FORTRAN),)
	@echo "left out Fortran (lib/$(FORTRAN_LIB).1, mpif.h and the modules): it needs the C library and gfortran 10 or later"
else
	$(GO) run ./abi/fortran/gen standard "$(FORTRAN_BUILD)/standard"
	$(MAKE) --no-print-directory linked-fortran
	install -C -m 644 $(addprefix "$(FORTRAN_BUILD)"/standard/,mpif.h mpif-ext.h mpi.mod mpi_ext.mod mpi_f08.mod) "$(OUT)/include"
	$(call fortran_pkgconfig,$(OUT)/lib/pkgconfig)
endif

linked-fortran: $(OUT)/lib/$(FORTRAN_LIB).1
	@ln -sf $(FORTRAN_LIB).1 "$(OUT)/lib/$(FORTRAN_LIB)"

$(FORTRAN_BUILD)/standard/modules.o: $(FORTRAN_BUILD)/standard/modules.f90
	cd $(@D) && $(GFORTRAN) -O1 -fPIC -ffree-line-length-none -c $(<F)

$(OUT)/lib/$(FORTRAN_LIB).1: $(FORTRAN_OBJECTS_standard) $(patsubst %,$(FORTRAN_BUILD)/standard/%.o,sections fortran_only modules)
	$(CC) $(LDFLAGS) -shared -pthread -Wl,-soname,$(@F),-z,defs,--disable-new-dtags,-rpath,'$$ORIGIN' -o $@ $^ $(OUT)/lib/libmpi_abi.so.1

install-fortran: fortran install-lib
ifneq ($(HAS_FORTRAN),)
	for name in mpifort mpif90 mpif77; do ln -sf ../../../bin/mcacc "$(USUAL)/$$name"; done
	install -m 755 "$(OUT)/lib/$(FORTRAN_LIB).1" "$(USUAL)/.."
	ln -sf $(FORTRAN_LIB).1 "$(USUAL)/../$(FORTRAN_LIB)"
	install -m 644 "$(OUT)"/include/*.mod "$(OUT)"/include/mpif*.h "$(DESTDIR)$(PREFIX)/include/gomca"
	$(call fortran_pkgconfig,$(DESTDIR)$(PREFIX)/lib/pkgconfig)
endif

# The Fortran libraries of MPICH's and Open MPI's ABIs are a part of the layers, and need no gfortran.
.PHONY: fortran-layer-sources
layers: fortran-layer-sources
fortran-layer-sources:
ifneq ($(HAS_CGO),)
	for abi in mpich openmpi; do $(GO) run ./abi/fortran/gen $$abi "$(FORTRAN_BUILD)/$$abi" || exit; done
endif

# fortran_layer has the rules of the ABI $(1), whose C library is $(2). The entry points
# are in $(3). Programs also name the libraries $(4), which are empty.
define fortran_layer
$(call fortran_objects,$(1))
$$(FORTRAN_BUILD)/$(1)/peer_adapters.o: abi/fortran/src/peer_adapters.c $$(LAYER_BUILD)/$(1)/constants.h $$(LAYER_HEADERS)
	$$(COMPILE_$(1)) -fvisibility=hidden
$$(OUT)/lib/$(1)/$(3): $$(FORTRAN_OBJECTS_$(1)) $$(patsubst %,$$(FORTRAN_BUILD)/$(1)/%.o,peers peer_adapters) $$(OUT)/lib/$(1)/$(2)
	$$(LINK_FORTRAN_LAYER) -Wl,-z,defs $$^ $$(OUT)/lib/libmpi_abi.so.1
	$$(NAME_PRELOAD)
$$(addprefix $$(OUT)/lib/$(1)/,$(4)): $$(OUT)/lib/$(1)/$(3)
	$$(LINK_FORTRAN_LAYER) $$^
	$$(NAME_PRELOAD)
linked-layers: $$(addprefix $$(OUT)/lib/$(1)/,$(4))
endef
LINK_FORTRAN_LAYER = $(CC) $(LDFLAGS) -shared -pthread -Wl,-soname,$(@F),--disable-new-dtags,-rpath,'$$ORIGIN:$$ORIGIN/..',--no-as-needed -o $@
$(eval $(call fortran_layer,mpich,libmpi.so.12,libmpifort.so.12,libmpichfort.so.12))
$(eval $(call fortran_layer,openmpi,libmpi.so.40,libmpi_mpifh.so.40,libmpi_usempi_ignore_tkr.so.40 libmpi_usempi.so.40))
