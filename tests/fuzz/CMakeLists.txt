# Built by scripts/fuzz.
foreach(target calls counters dwarf llvm mpd raw yaml)
  add_executable(fuzz_${target} fuzz_${target}.c fuzz.c)
  target_include_directories(fuzz_${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(fuzz_${target} PRIVATE mpdata_static PkgConfig::MPDATA_DEPS)
  target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz_${target} PROPERTIES EXCLUDE_FROM_ALL ON)
endforeach()
