file(GLOB_RECURSE sources CONFIGURE_DEPENDS cli/*.c commands/*.c page/*.c text/*.c view/*.c
     ../recorder/shared/*.c ../recorder/watch/*.c)
add_executable(mpdata main.c ${sources})
target_include_directories(mpdata PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(mpdata PRIVATE mpdata_static)
if(TARGET mpdata-record)
  add_dependencies(mpdata mpdata-record mpdata-access)
endif()
if(MPDATA_STATIC)
  target_link_options(mpdata PRIVATE -static)
endif()

# The HTML report's files become two arrays, and its data is compressed.
file(GLOB page_files CONFIGURE_DEPENDS page/html/*)
add_custom_command(OUTPUT page_text.c DEPENDS ${page_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=page_text.c -P ${CMAKE_CURRENT_SOURCE_DIR}/page/html/embed.cmake)
target_sources(mpdata PRIVATE page_text.c)
target_include_directories(mpdata PRIVATE ${MPDATA_DEPS_INCLUDE_DIRS})

# mpdata finds its other files relative to itself, so that an installation can be moved.
file(RELATIVE_PATH helper_dir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/mpdata)
file(RELATIVE_PATH library_dir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH data_dir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/mpdata)
target_compile_definitions(mpdata PRIVATE MPDATA_HELPER_DIR="${helper_dir}"
                           MPDATA_LIBRARY_DIR="${library_dir}" MPDATA_DATA_DIR="${data_dir}")
configure_file(own-strings/bits/c++config.h ${PROJECT_BINARY_DIR}/own-strings/bits/c++config.h
               COPYONLY)
add_subdirectory(ir)
add_subdirectory(plugin)

# The links that make mpdata stand in for llvm-profdata, for a user to put on PATH.
set(links_dir ${CMAKE_INSTALL_LIBEXECDIR}/mpdata/bin)
file(RELATIVE_PATH link_target ${CMAKE_INSTALL_FULL_LIBEXECDIR}/mpdata/bin
     ${CMAKE_INSTALL_FULL_BINDIR}/mpdata)
set(link_names llvm-profdata)
foreach(release RANGE 14 22)
  list(APPEND link_names llvm-profdata-${release})
endforeach()
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/links)
foreach(name ${link_names})
  file(CREATE_LINK ${link_target} ${CMAKE_CURRENT_BINARY_DIR}/links/${name} SYMBOLIC)
endforeach()
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/links/ DESTINATION ${links_dir} COMPONENT main)
