add_executable(mpdata
  common.c
  console.c
  generate.c
  help.c
  inputs.c
  json.c
  main.c
  match.c
  match_json.c
  match_module.c
  match_text.c
  merge.c
  names.c
  options.c
  output.c
  show.c
  show_records.c
  text_files.c
  units.c
  verify.c
)
target_link_libraries(mpdata PRIVATE mpdata_static)

# Demangling is optional because libiberty is static-only and LGPL.
find_library(MPDATA_LIBIBERTY iberty)
find_path(MPDATA_LIBIBERTY_INCLUDE libiberty/demangle.h)
if(MPDATA_LIBIBERTY AND MPDATA_LIBIBERTY_INCLUDE)
  target_include_directories(mpdata SYSTEM PRIVATE ${MPDATA_LIBIBERTY_INCLUDE})
  target_link_libraries(mpdata PRIVATE ${MPDATA_LIBIBERTY})
  target_compile_definitions(mpdata PRIVATE HAVE_LIBIBERTY=1)
else()
  message(STATUS "libiberty not found: C++ names will stay mangled")
  target_compile_definitions(mpdata PRIVATE HAVE_LIBIBERTY=0)
endif()

if(MPDATA_INSTALL)
  install(TARGETS mpdata)
endif()

# mpdata finds its IR reader relative to itself, so that an installation can be moved.
file(RELATIVE_PATH helper_dir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/mpdata)
target_compile_definitions(mpdata PRIVATE MPDATA_HELPER_DIR="${helper_dir}")
add_subdirectory(ir)
