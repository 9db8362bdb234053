# libmpdata-alloc links into the user's program, and shares no code with libmpdata.
pkg_check_modules(MPDATA_JEMALLOC QUIET IMPORTED_TARGET jemalloc>=5)
if(NOT MPDATA_JEMALLOC_FOUND OR NOT CMAKE_CXX_COMPILER_LOADED)
  message(STATUS "jemalloc (libjemalloc-dev) or C++ not found: libmpdata-alloc is left out")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
add_library(mpdata-alloc SHARED ${sources})
target_include_directories(mpdata-alloc PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(mpdata-alloc PRIVATE PkgConfig::MPDATA_JEMALLOC Threads::Threads
                                           ${CMAKE_DL_LIBS})
# Each delete of the program runs through here, so even a debug build is optimised.
target_compile_options(mpdata-alloc PRIVATE -O2 -fno-plt
                       $<$<COMPILE_LANGUAGE:CXX>:-fsized-deallocation>)
# A program may replace any operator, so clang must not inline one into another.
target_compile_options(mpdata-alloc PRIVATE -fsemantic-interposition)
# Its blocks and its thread outlive a dlclose.
target_link_options(mpdata-alloc PRIVATE LINKER:-z,nodelete)
set_target_properties(mpdata-alloc PROPERTIES CXX_STANDARD 17 EXPORT_NAME alloc
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# The programs that it is linked into have no sanitizer; its tests build it with their own.
if(MPDATA_SANITIZE)
  target_compile_options(mpdata-alloc PRIVATE -fno-sanitize=all)
  target_link_options(mpdata-alloc PRIVATE -fno-sanitize=all)
endif()
