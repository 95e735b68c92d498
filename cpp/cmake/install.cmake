# Installs the library and its headers, with files for find_package and pkg-config that can be moved with it.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# What a C program must also link when the library is static.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime "" ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_DUPLICATES cxx_runtime)
list(TRANSFORM cxx_runtime PREPEND -l OUTPUT_VARIABLE runtime_flags)
list(APPEND runtime_flags ${CMAKE_THREAD_LIBS_INIT})
list(JOIN runtime_flags " " runtime_flags)
if(NOT BUILD_SHARED_LIBS)
  target_link_libraries(hanbetsu INTERFACE "$<INSTALL_INTERFACE:${cxx_runtime}>")
  set(static_flags ${runtime_flags})
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hanbetsu)
install(TARGETS hanbetsu EXPORT hanbetsu INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/hanbetsu TYPE INCLUDE)
install(EXPORT hanbetsu NAMESPACE hanbetsu:: FILE hanbetsu-targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(hanbetsu-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/hanbetsu-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/hanbetsu-config-version.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/hanbetsu.pc.in hanbetsu.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hanbetsu.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
