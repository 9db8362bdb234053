# mpdata-ir is optional and apart from mpdata, because loading libLLVM slows every start.
find_program(MPDATA_LLVM_CONFIG NAMES llvm-config-22 DOC "llvm-config of LLVM 22 or later")
if(MPDATA_LLVM_CONFIG)
  foreach(query includedir libdir)
    execute_process(COMMAND ${MPDATA_LLVM_CONFIG} --${query} OUTPUT_VARIABLE llvm_${query}
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
  find_path(MPDATA_LLVM_INCLUDE_DIR llvm-c/IRReader.h PATHS ${llvm_includedir} NO_DEFAULT_PATH)
  find_library(MPDATA_LLVM_LIBRARY NAMES LLVM PATHS ${llvm_libdir} NO_DEFAULT_PATH)
endif()
if(NOT MPDATA_LLVM_INCLUDE_DIR OR NOT MPDATA_LLVM_LIBRARY)
  message(STATUS "LLVM 22 (llvm-22-dev) not found: mpdata match will not read IR")
  return()
endif()

# libLLVM is not built for sanitizers, so this takes its one library source instead of linking.
add_executable(mpdata-ir calls.c frames.c main.c quote.c ${PROJECT_SOURCE_DIR}/base/text.c)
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
