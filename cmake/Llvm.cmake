# LLVM is optional. Its headers give the demangler, and its library gives mpdata-ir.
find_program(MPDATA_LLVM_CONFIG NAMES llvm-config-22 DOC "llvm-config of LLVM 22 or later")
if(MPDATA_LLVM_CONFIG)
  foreach(query includedir libdir)
    execute_process(COMMAND ${MPDATA_LLVM_CONFIG} --${query} OUTPUT_VARIABLE llvm_${query}
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
  endforeach()
  find_path(MPDATA_LLVM_INCLUDE_DIR llvm-c/IRReader.h PATHS ${llvm_includedir} NO_DEFAULT_PATH)
  find_library(MPDATA_LLVM_LIBRARY NAMES LLVM PATHS ${llvm_libdir} NO_DEFAULT_PATH)
endif()
