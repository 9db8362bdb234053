target_sources(mpdata_objects PRIVATE
  gaps.c
  identify.c
  source.c
  yaml_stream.c
  yaml_values.c
)
