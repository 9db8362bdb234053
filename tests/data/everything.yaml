---
# One of everything that YAML can say. The golden .mpd files hold this too.
HeapProfileRecords:
  - GUID: _Z5innerv
    AllocSites:
      - Callstack: &inlined
          - { Function: _Z5innerv, LineOffset: 1, Column: 10, IsInlineFrame: true }
          - { Function: _Z5outerv, LineOffset: 4294967294, Column: 65535, IsInlineFrame: false }
          - { Function: main, LineOffset: 3, Column: 5, IsInlineFrame: false }
        MemInfoBlock: &cold
          { AllocCount: 2, TotalSize: 4096, TotalLifetime: 900000, TotalLifetimeAccessDensity: 3 }
  - GUID: _Z5outerv
    AllocSites:
      - Callstack: *inlined
        MemInfoBlock: *cold
      - Callstack: &unusual
          - { Function: 0xfedcba9876543210, LineOffset: 0, Column: 0, IsInlineFrame: false }
          - { Function: 0x1, LineOffset: 7, Column: 1, IsInlineFrame: true }
        MemInfoBlock: { AllocCount: 1, TotalSize: 18446744073709551615, MinSize: 9 }
    CallSites:
      - Frames:
          - { Function: _Z5innerv, LineOffset: 1, Column: 10, IsInlineFrame: true }
          - { Function: _Z5outerv, LineOffset: 4294967294, Column: 65535, IsInlineFrame: false }
  - GUID: main
    AllocSites:
      - Callstack: *unusual
        MemInfoBlock: { AllocCount: 5, TotalSize: 50, TotalLifetimeAccessDensity: 9000000 }
      - Callstack: []
        MemInfoBlock: {}
    CallSites:
      - Frames:
          - { Function: main, LineOffset: 3, Column: 5, IsInlineFrame: false }
        CalleeGuids: [ _Z5outerv, _Z5innerv, a, b, c, 0x2 ]
  - GUID: 0x7
DataAccessProfiles:
  SampledRecords:
    - Symbol: table
      AccessCount: 100
      Locations:
        - { FileName: src/it's.c, Line: 7 }
        - { FileName: é.c, Line: 1 }
    - Hash: 18446744073709551615
      AccessCount: 200
  KnownColdSymbols: [ unused, "true" ]
  KnownColdStrHashes: [ 999, 1001 ]
...
