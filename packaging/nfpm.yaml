# The .deb and the .rpm. dist.mk lays out their files, and sets the variables.
name: gomca
version: ${VERSION}
arch: ${ARCH}
section: science
maintainer: The gomca project
license: Apache-2.0
description: |
  MPI and OpenSHMEM for Go, C and Fortran
  A launcher, libraries and transports, built as a modular component architecture.
  It installs in /opt/gomca, and shadows no other MPI.
contents:
  - src: ${ROOT}
    dst: /
    type: tree
    expand: true
rpm:
  buildhost: localhost
overrides:
  deb:
    depends: ["${DEB_LIBC}"]
  rpm:
    depends: ["${RPM_LIBC}"]
