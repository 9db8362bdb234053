target_sources(mpdata_objects PRIVATE
  classify.c
  diff.c
  rank.c
  ranking.c
  respell.c
  summary.c
  verify.c
)
