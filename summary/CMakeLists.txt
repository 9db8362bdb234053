target_sources(mpdata_objects PRIVATE
  classify.c
  diff.c
  ranking_build.c
  ranking_rows.c
  stack_keys.c
  summary.c
  verify.c
)
