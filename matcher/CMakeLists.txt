target_sources(mpdata_objects PRIVATE
  align.c
  decision.c
  inliner.c
  ledger.c
  listing.c
  lookup.c
  match.c
  matcher.c
  places.c
  rebuild.c
  rules.c
  salvage.c
  site.c
  survey.c
  trie.c
)
