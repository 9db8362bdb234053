# mpdata-ir is optional and apart from mpdata, because loading libLLVM slows every start.
if(NOT MPDATA_LLVM_INCLUDE_DIR OR NOT MPDATA_LLVM_LIBRARY)
  message(STATUS "LLVM 22 (llvm-22-dev) not found: mpdata match will not read IR")
  return()
endif()

# libLLVM is not built for sanitizers, so this takes its one library source instead of linking.
set(sources calls.c frames.c main.c quote.c ${PROJECT_SOURCE_DIR}/base/text.c)
if(NOT DEFINED MPDATA_LLVM_LIBRARY_FITS)
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[a-z]")
  try_compile(MPDATA_LLVM_LIBRARY_FITS ${CMAKE_CURRENT_BINARY_DIR}/check SOURCES ${sources}
              COMPILE_DEFINITIONS -D_GNU_SOURCE -Werror=implicit-function-declaration
                -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include -I${MPDATA_LLVM_INCLUDE_DIR}
              LINK_LIBRARIES ${MPDATA_LLVM_LIBRARY})
endif()
if(NOT MPDATA_LLVM_LIBRARY_FITS)
  message(STATUS "mpdata-ir cannot be built against the LLVM in ${MPDATA_LLVM_INCLUDE_DIR}, and is "
                 "left out: mpdata match will not read IR. It needs LLVM 22")
  return()
endif()

add_executable(mpdata-ir ${sources})
target_include_directories(mpdata-ir PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(mpdata-ir SYSTEM PRIVATE ${MPDATA_LLVM_INCLUDE_DIR})
# Debian's is a link to a system directory. Following it spares a run path, which would hide the
# dependency from dpkg-shlibdeps.
file(REAL_PATH ${MPDATA_LLVM_LIBRARY} llvm_library)
target_link_libraries(mpdata-ir PRIVATE ${llvm_library})
set_target_properties(mpdata-ir PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(MPDATA_SANITIZE)
  target_compile_options(mpdata-ir PRIVATE -fno-sanitize=all)
  target_link_options(mpdata-ir PRIVATE -fno-sanitize=all)
endif()
