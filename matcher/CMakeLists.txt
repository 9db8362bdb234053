target_sources(mpdata_objects PRIVATE
  context_set.c
  decision.c
  hashed_frames.c
  inlined_decision.c
  lookup.c
  match_call.c
  program/allocations.c
  program/inliner.c
  program/match_modules.c
  program/outcomes.c
  program/presence.c
  rules.c
  salvage/align.c
  salvage/salvage.c
  trie.c
)
