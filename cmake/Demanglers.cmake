# Both demanglers are optional, and both end up inside libmpdata, so their notices are installed.
set(names ${PROJECT_SOURCE_DIR}/summary/names)
set(MPDATA_NOTICES "")
set(MPDATA_LICENCES "")

find_library(MPDATA_LIBIBERTY iberty)
find_path(MPDATA_LIBIBERTY_INCLUDE libiberty/demangle.h)
set(has_libiberty 0)
if(MPDATA_LIBIBERTY AND MPDATA_LIBIBERTY_INCLUDE)
  set(has_libiberty 1)
  target_sources(mpdata_objects PRIVATE ${names}/libiberty_demangler.c)
  target_include_directories(mpdata_objects SYSTEM PRIVATE ${MPDATA_LIBIBERTY_INCLUDE})
  target_link_libraries(mpdata_static PRIVATE $<BUILD_INTERFACE:${MPDATA_LIBIBERTY}>
                                      INTERFACE $<INSTALL_INTERFACE:-liberty>)
  target_link_libraries(mpdata_shared PRIVATE ${MPDATA_LIBIBERTY})
  set(MPDATA_EXTRA_STATIC_FLAGS -liberty)
  list(APPEND MPDATA_NOTICES libiberty)
  list(APPEND MPDATA_LICENCES GPL-2 LGPL-2.1)
else()
  message(STATUS "libiberty not found: Rust names will stay mangled")
endif()

set(has_llvm_demangler 0)
if(MPDATA_LLVM_INCLUDE_DIR AND CMAKE_CXX_COMPILER_LOADED)
  set(flags -std=c++17 -fno-exceptions -fno-rtti -fno-sized-deallocation)
  if(NOT DEFINED MPDATA_LLVM_DEMANGLER_FITS)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(MPDATA_LLVM_DEMANGLER_FITS ${PROJECT_BINARY_DIR}/demangler-check
                ${names}/llvm_demangler.cpp
                COMPILE_DEFINITIONS ${flags} -I${PROJECT_SOURCE_DIR} -I${MPDATA_LLVM_INCLUDE_DIR})
    unset(CMAKE_TRY_COMPILE_TARGET_TYPE)
  endif()
  if(MPDATA_LLVM_DEMANGLER_FITS)
    set(has_llvm_demangler 1)
    target_sources(mpdata_objects PRIVATE ${names}/llvm_demangler.cpp)
    # Optimised even in a debug build, so that it leaves no calls to the C++ runtime.
    set_source_files_properties(${names}/llvm_demangler.cpp PROPERTIES COMPILE_OPTIONS
      "${flags};-O2;-DNDEBUG;-isystem;${MPDATA_LLVM_INCLUDE_DIR}")
    list(APPEND MPDATA_NOTICES llvm)
    list(APPEND MPDATA_LICENCES Apache-2.0)
  endif()
endif()
if(NOT has_llvm_demangler)
  message(STATUS "No usable LLVM headers (llvm-22-dev): some C++20 names will stay mangled")
endif()

target_compile_definitions(mpdata_objects PRIVATE MPD_HAS_LIBIBERTY=${has_libiberty}
                                                  MPD_HAS_LLVM_DEMANGLER=${has_llvm_demangler})
