# What `cmake --install` puts in place. No file names the prefix, so an installation can be moved.
include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)

install(TARGETS mpdata_shared mpdata_static EXPORT mpdata)
install(DIRECTORY include/mpdata TYPE INCLUDE)
if(TARGET mpdata-alloc)
  install(TARGETS mpdata-alloc EXPORT mpdata)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/mpdata)
install(EXPORT mpdata NAMESPACE mpdata:: FILE mpdata-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(mpdata-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/mpdata-config.cmake ${PROJECT_BINARY_DIR}/mpdata-config-version.cmake
        DESTINATION ${package_dir})

# Libs.private, because Requires.private would make users of the shared library install the
# development files of our dependencies.
set(static_flags ${MPDATA_DEPS_STATIC_LDFLAGS} ${MPDATA_EXTRA_STATIC_FLAGS} -pthread)
foreach(directory ${CMAKE_C_IMPLICIT_LINK_DIRECTORIES})
  list(REMOVE_ITEM static_flags -L${directory})
endforeach()
list(JOIN static_flags " " static_flags)
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig "${CMAKE_INSTALL_PREFIX}")
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
file(RELATIVE_PATH prefix_to_includedir "${CMAKE_INSTALL_PREFIX}" ${CMAKE_INSTALL_FULL_INCLUDEDIR})
file(RELATIVE_PATH prefix_to_libdir "${CMAKE_INSTALL_PREFIX}" ${CMAKE_INSTALL_FULL_LIBDIR})
configure_file(cmake/mpdata.pc.in mpdata.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/mpdata.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES README.md TYPE DOC)
foreach(notice xxhash ${MPDATA_NOTICES})
  install(FILES notices/${notice}.txt DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices)
endforeach()
foreach(licence ${MPDATA_LICENCES})
  install(FILES /usr/share/common-licenses/${licence} DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices
          OPTIONAL)
endforeach()
install(DIRECTORY docs examples spec TYPE DOC)

if(NOT MPDATA_TOOLS)
  return()
endif()

set_target_properties(mpdata PROPERTIES EXPORT_NAME tool)
install(TARGETS mpdata EXPORT mpdata)
install(FILES cmake/mpdata-hints.cmake DESTINATION ${package_dir})
install(DIRECTORY tools/own-strings DESTINATION ${CMAKE_INSTALL_DATADIR}/mpdata)
if(TARGET mpdata-ir)
  install(TARGETS mpdata-ir RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/mpdata COMPONENT ir)
endif()
if(TARGET mpdata-plugin)
  install(TARGETS mpdata-plugin LIBRARY DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/mpdata COMPONENT ir)
endif()

if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "mpdata cannot run here: no man page or completions will be installed")
  return()
endif()

# Installs what `mpdata generate KIND` prints as `path`.
function(install_generated kind path)
  get_filename_component(directory ${path} DIRECTORY)
  get_filename_component(name ${path} NAME)
  set(file ${PROJECT_BINARY_DIR}/generated.${kind})
  add_custom_command(OUTPUT ${file} COMMAND mpdata generate ${kind} > ${file} DEPENDS mpdata
                     VERBATIM)
  add_custom_target(mpdata_${kind} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${directory} RENAME ${name})
endfunction()

install_generated(man ${CMAKE_INSTALL_MANDIR}/man1/mpdata.1)
install_generated(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions/mpdata)
install_generated(zsh ${CMAKE_INSTALL_DATADIR}/zsh/site-functions/_mpdata)
install_generated(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d/mpdata.fish)
