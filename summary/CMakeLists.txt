target_sources(mpdata_objects PRIVATE
  classify.c
  summary.c
  verify.c
)
