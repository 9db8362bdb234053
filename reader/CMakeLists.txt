target_sources(mpdata_objects PRIVATE
  gaps.c
  identify.c
  llvm_accesses.c
  llvm_container.c
  llvm_memprof.c
  source.c
  yaml_profile.c
  yaml_stream.c
  yaml_values.c
)
