# libmpdata-record and libmpdata-access run inside the user's program, and need only glibc. The
# mpdata command compiles shared/ and watch/ for itself.
include(CheckSymbolExists)
set(CMAKE_REQUIRED_DEFINITIONS -D_GNU_SOURCE)
check_symbol_exists(_dl_find_object dlfcn.h MPDATA_HAS_DL_FIND_OBJECT)
if(NOT MPDATA_HAS_DL_FIND_OBJECT OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$"
   OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  mpdata_part_left_out(MPDATA_RECORDER "it needs glibc 2.35 or later, on x86-64 or AArch64")
  return()
endif()
mpdata_part_built(MPDATA_RECORDER "")

include_directories(${PROJECT_SOURCE_DIR})
# Each allocation of the program runs through here, so even a debug build is optimised. Loops must
# stay loops, since memcpy and memset count as accesses. Exceptions pass through the C functions.
add_compile_options(-O2 -fno-plt -fno-builtin -funwind-tables)
# The programs that they are loaded into have no sanitizer.
if(MPDATA_SANITIZE)
  add_compile_options(-fno-sanitize=all)
  add_link_options(-fno-sanitize=all)
endif()
add_link_options(LINKER:-z,nodelete LINKER:-z,now LINKER:-z,defs)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GLOB sources CONFIGURE_DEPENDS *.c entry/*.c shared/*.c tables/*.c unwind/*.c)
add_library(mpdata-record MODULE ${sources})
# The path of one allocation crosses most of these files.
target_compile_options(mpdata-record PRIVATE $<$<C_COMPILER_ID:GNU>:-flto>)
target_link_options(mpdata-record PRIVATE LINKER:--hash-style=both) # for entry/withdraw.c

file(GLOB sources CONFIGURE_DEPENDS access/*.c)
add_library(mpdata-access SHARED ${sources})
set_target_properties(mpdata-access PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}
                      INTERPROCEDURAL_OPTIMIZATION OFF)

if(MPDATA_INSTALL)
  install(TARGETS mpdata-record LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/mpdata COMPONENT main)
  install(TARGETS mpdata-access LIBRARY COMPONENT main)
endif()
