# Both demanglers are optional, and both end up inside libmpdata, so their notices are installed.
set(names ${PROJECT_SOURCE_DIR}/summary/names)
set(MPDATA_NOTICES "")
set(MPDATA_LICENCES "")

set(has_libiberty 0)
if(IS_ABSOLUTE "${MPDATA_LIBIBERTY}") # an archive of the user's own
  set(MPDATA_LIBIBERTY_LIBRARY ${MPDATA_LIBIBERTY})
endif()
if(MPDATA_LIBIBERTY)
  find_library(MPDATA_LIBIBERTY_LIBRARY iberty)
  find_path(MPDATA_LIBIBERTY_INCLUDE libiberty/demangle.h)
endif()
if(MPDATA_LIBIBERTY AND MPDATA_LIBIBERTY_LIBRARY AND MPDATA_LIBIBERTY_INCLUDE)
  set(has_libiberty 1)
  target_sources(mpdata_objects PRIVATE ${names}/libiberty_demangler.c)
  target_include_directories(mpdata_objects SYSTEM PRIVATE ${MPDATA_LIBIBERTY_INCLUDE})
  target_link_libraries(mpdata_static PRIVATE $<BUILD_INTERFACE:${MPDATA_LIBIBERTY_LIBRARY}>
                                      INTERFACE $<INSTALL_INTERFACE:-liberty>)
  target_link_libraries(mpdata_shared PRIVATE ${MPDATA_LIBIBERTY_LIBRARY})
  set(MPDATA_EXTRA_STATIC_FLAGS -liberty)
  list(APPEND MPDATA_NOTICES libiberty)
  list(APPEND MPDATA_LICENCES GPL-2 LGPL-2.1)
  mpdata_part_built(MPDATA_LIBIBERTY "puts GNU-licensed code into libmpdata")
else()
  mpdata_part_left_out(MPDATA_LIBIBERTY "libiberty was not found (libiberty-dev)")
endif()

set(has_llvm_demangler 0)
if(NOT MPDATA_LLVM_DEMANGLER OR llvm_lack)
  mpdata_part_left_out(MPDATA_LLVM_DEMANGLER "${llvm_lack}")
elseif(NOT CMAKE_CXX_COMPILER_LOADED)
  mpdata_part_left_out(MPDATA_LLVM_DEMANGLER "no C++ compiler was found")
else()
  set(flags -std=c++17 -fno-exceptions -fno-rtti -fno-sized-deallocation)
  if(NOT DEFINED MPDATA_LLVM_DEMANGLER_FITS)
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    try_compile(MPDATA_LLVM_DEMANGLER_FITS ${PROJECT_BINARY_DIR}/demangler-check
                ${names}/llvm_demangler.cpp
                COMPILE_DEFINITIONS ${flags} -I${PROJECT_SOURCE_DIR} -I${llvm_include_dir})
    unset(CMAKE_TRY_COMPILE_TARGET_TYPE)
  endif()
  if(MPDATA_LLVM_DEMANGLER_FITS)
    set(has_llvm_demangler 1)
    target_sources(mpdata_objects PRIVATE ${names}/llvm_demangler.cpp)
    # Optimised even in a debug build, so that it leaves no calls to the C++ runtime.
    set_source_files_properties(${names}/llvm_demangler.cpp PROPERTIES COMPILE_OPTIONS
      "${flags};-O2;-DNDEBUG;-isystem;${llvm_include_dir}")
    list(APPEND MPDATA_NOTICES llvm)
    list(APPEND MPDATA_LICENCES Apache-2.0)
    mpdata_part_built(MPDATA_LLVM_DEMANGLER "LLVM ${llvm_release}")
  else()
    mpdata_part_left_out(MPDATA_LLVM_DEMANGLER "it does not build against LLVM ${llvm_release}")
  endif()
endif()

target_compile_definitions(mpdata_objects PRIVATE MPD_HAS_LIBIBERTY=${has_libiberty}
                                                  MPD_HAS_LLVM_DEMANGLER=${has_llvm_demangler})
