# libmpdata-alloc links into the user's program. It shares no code with libmpdata, and needs only
# glibc: its C++ files call no C++ runtime that the program does not have.
if(NOT CMAKE_CXX_COMPILER_LOADED)
  return()
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
include_directories(${PROJECT_SOURCE_DIR})
# Each free of the program runs through here, so even a debug build is optimised. An exception from
# operator new passes through the C functions.
add_compile_options(-O2 -fno-plt -fno-lto -fno-builtin-malloc -fno-builtin-free -funwind-tables)
# The programs that it is linked into have no sanitizer; its tests build it with their own.
if(MPDATA_SANITIZE)
  add_compile_options(-fno-sanitize=all)
  add_link_options(-fno-sanitize=all)
endif()

set(soname libmpdata-alloc.so.${PROJECT_VERSION_MAJOR})
set(parts ${PROJECT_BINARY_DIR}/mpdata-alloc)

file(GLOB core CONFIGURE_DEPENDS *.c heap/*.c paging/*.c)
add_library(mpdata_alloc_core OBJECT ${core} entry/hinted_new.c)

add_library(mpdata-alloc SHARED entry/c_functions.c entry/dynamic.c entry/operators.c
                                       entry/nothrow.cpp link/module.cpp)
target_compile_definitions(mpdata-alloc PRIVATE MPD_EXPORTS_HINTED_NEW)
target_link_libraries(mpdata-alloc PRIVATE mpdata_alloc_core Threads::Threads
                                                  ${CMAKE_DL_LIBS})
# Its blocks and its thread outlive a dlclose.
target_link_options(mpdata-alloc PRIVATE LINKER:-z,nodelete LINKER:-z,now)
set_target_properties(mpdata-alloc PROPERTIES OUTPUT_NAME ${soname} PREFIX "" SUFFIX ""
                      LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(mpdata_alloc_static STATIC entry/c_functions.c entry/static.c
                                       $<TARGET_OBJECTS:mpdata_alloc_core>)
target_compile_definitions(mpdata_alloc_static PRIVATE MPD_STATIC)
set_target_properties(mpdata_alloc_static PROPERTIES OUTPUT_NAME static PREFIX ""
                      ARCHIVE_OUTPUT_DIRECTORY ${parts})

add_library(mpdata_alloc_stub MODULE link/stub.c)
target_link_options(mpdata_alloc_stub PRIVATE LINKER:-soname,${soname})
set_target_properties(mpdata_alloc_stub PROPERTIES OUTPUT_NAME stub PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${parts})

add_library(mpdata_alloc_module OBJECT link/module.cpp)
add_custom_command(OUTPUT ${parts}/module.o VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:mpdata_alloc_module>
                           ${parts}/module.o
                   DEPENDS mpdata_alloc_module $<TARGET_OBJECTS:mpdata_alloc_module>)

# -lmpdata-alloc finds a linker script, which adds module.o to whatever is being linked.
function(write_linker_script suffix library)
  set(script ${PROJECT_BINARY_DIR}/libmpdata-alloc.${suffix})
  if(IS_SYMLINK ${script})
    file(REMOVE ${script})
  endif()
  file(CONFIGURE OUTPUT ${script} CONTENT
       "/* GNU ld script */\nINPUT(mpdata-alloc/module.o mpdata-alloc/${library})\n")
endfunction()
write_linker_script(so stub.so)
write_linker_script(a static.a)

add_custom_target(mpdata_alloc_parts DEPENDS ${parts}/module.o)
add_dependencies(mpdata-alloc mpdata_alloc_parts mpdata_alloc_static mpdata_alloc_stub)
set(installed_directory $<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR})
if(IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
  set(installed_directory ${CMAKE_INSTALL_LIBDIR})
endif()
# Options precede libraries, and a linker passes over a second library with the stub's soname.
target_link_options(mpdata-alloc INTERFACE
                      $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/libmpdata-alloc.so>
                      $<INSTALL_INTERFACE:${installed_directory}/libmpdata-alloc.so>)
set_target_properties(mpdata-alloc PROPERTIES EXPORT_NAME alloc)

if(MPDATA_INSTALL)
  install(FILES ${PROJECT_BINARY_DIR}/libmpdata-alloc.so ${PROJECT_BINARY_DIR}/libmpdata-alloc.a
          DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT main)
  install(FILES ${parts}/module.o ${parts}/static.a ${parts}/stub.so
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/mpdata-alloc COMPONENT main)
endif()
