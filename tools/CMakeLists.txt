add_executable(mpdata
  common.c
  console.c
  diff.c
  export.c
  generate.c
  glossary.c
  help.c
  inputs.c
  json.c
  line.c
  main.c
  match.c
  match_json.c
  match_module.c
  match_text.c
  merge.c
  names.c
  options.c
  output.c
  page.c
  page_data.c
  provenance.c
  rows.c
  show.c
  show_records.c
  text_files.c
  top.c
  units.c
  verify.c
  view.c
)
target_link_libraries(mpdata PRIVATE mpdata_static)

# The HTML report's files become two arrays, and its data is compressed.
file(GLOB page_files CONFIGURE_DEPENDS html/*)
add_custom_command(OUTPUT page_text.c DEPENDS ${page_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=page_text.c -P ${CMAKE_CURRENT_SOURCE_DIR}/html/embed.cmake)
find_package(ZLIB REQUIRED)
target_sources(mpdata PRIVATE page_text.c)
target_link_libraries(mpdata PRIVATE ZLIB::ZLIB)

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

# mpdata finds its IR reader relative to itself, so that an installation can be moved.
file(RELATIVE_PATH helper_dir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/mpdata)
target_compile_definitions(mpdata PRIVATE MPDATA_HELPER_DIR="${helper_dir}")
add_subdirectory(ir)
