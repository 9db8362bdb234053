target_sources(mpdata_objects PRIVATE
  llvm_accesses.c
  llvm_container.c
  llvm_counters.c
  llvm_hash_table.c
  llvm_memprof.c
  llvm_stack_array.c
  mpd_encoding.c
  mpd_file.c
  output.c
  raw_listing.c
  sink.c
  write.c
  yaml_profile.c
  yaml_text.c
)
