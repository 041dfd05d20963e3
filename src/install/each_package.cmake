# cpack reads this before it makes each package. Those of a distribution use its C library.
if(NOT CPACK_GENERATOR MATCHES "^(DEB|RPM)$")
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${CPACK_ASM_STATIC_COMPONENT})
endif()
