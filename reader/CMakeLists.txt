target_sources(mpdata_objects PRIVATE
  gaps.c
  identify.c
  llvm_accesses.c
  llvm_container.c
  llvm_memprof.c
  mpd_entries.c
  mpd_index.c
  mpd_mapped.c
  mpd_sections.c
  source.c
  yaml_profile.c
  yaml_stream.c
  yaml_values.c
)
