target_sources(mpdata_objects PRIVATE
  absorb.c
  access.c
  builder.c
  canonical.c
  counters.c
  ids.c
  module.c
  mpd_layout.c
  profile.c
  raw_listing.c
  record.c
  record_index.c
  tables.c
)
