target_sources(mpdata_objects PRIVATE
  gaps.c
  identify.c
  source.c
)
