add_executable(mpdata
  cli/common.c
  cli/console.c
  cli/generate.c
  cli/help.c
  cli/inputs.c
  cli/options.c
  cli/output.c
  cli/text_files.c
  commands/diff.c
  commands/export.c
  commands/match/json_report.c
  commands/match/match.c
  commands/match/modules.c
  commands/match/text_report.c
  commands/merge.c
  commands/show/records.c
  commands/show/show.c
  commands/top.c
  commands/verify.c
  main.c
  page/data.c
  page/page.c
  text/json.c
  text/line.c
  text/units.c
  view/glossary.c
  view/names.c
  view/provenance.c
  view/rows.c
  view/view.c
)
target_include_directories(mpdata PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(mpdata PRIVATE mpdata_static)

# The HTML report's files become two arrays, and its data is compressed.
file(GLOB page_files CONFIGURE_DEPENDS page/html/*)
add_custom_command(OUTPUT page_text.c DEPENDS ${page_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=page_text.c -P ${CMAKE_CURRENT_SOURCE_DIR}/page/html/embed.cmake)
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
