# Debian's /usr/include may hold another SYCL, so the package has a prefix of its own.
if(CPACK_GENERATOR STREQUAL DEB)
  set(CPACK_PACKAGING_INSTALL_PREFIX /usr/lib/ferry)
endif()
