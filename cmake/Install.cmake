# What `cmake --install`, the Debian package and a build by pip hold.
if(SKBUILD)
  install(TARGETS hnstune hnstune-worker DESTINATION hnstune/bin)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/hnstune-capture DESTINATION hnstune/bin)
  # A wheel can hold no links.
  install(PROGRAMS $<TARGET_FILE:hnstune_api> DESTINATION hnstune/bin RENAME libhnstune.so.${PROJECT_VERSION_MAJOR})
  return()
endif()

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hnstune)

install(TARGETS hnstune)
install(TARGETS hnstune-worker DESTINATION ${CMAKE_INSTALL_LIBDIR}/hnstune)
install(DIRECTORY ${PROJECT_BINARY_DIR}/hnstune-capture DESTINATION ${CMAKE_INSTALL_LIBDIR}/hnstune)
install(TARGETS hnstune_api EXPORT hnstune-targets)
install(DIRECTORY api/include/ TYPE INCLUDE)
install(EXPORT hnstune-targets NAMESPACE hnstune:: DESTINATION ${package_dir})
write_basic_package_version_file(hnstune-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES packaging/hnstune-config.cmake ${PROJECT_BINARY_DIR}/hnstune-config-version.cmake DESTINATION ${package_dir})

# Relative to the .pc file, so that it holds for any --prefix.
file(RELATIVE_PATH pc_to_includes ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/hnstune.pc.in hnstune.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hnstune.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES packaging/hnstune.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/hnstune.service DESTINATION lib/systemd/system)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
# The manual links to these two by their places in the source tree.
install(FILES api/include/hnstune/hnstune.h DESTINATION ${CMAKE_INSTALL_DOCDIR}/api/include/hnstune)
install(FILES db/schema_1.sql DESTINATION ${CMAKE_INSTALL_DOCDIR}/db)
install(DIRECTORY scripts/slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/hnstune USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hnstune authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS ocl-icd-opencl-dev)
include(CPack)
