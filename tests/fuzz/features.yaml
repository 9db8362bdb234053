# The parts of a profile that examples/store.yaml lacks.
HeapProfileRecords:
  - GUID: 0x1234
    AllocSites:
      - Callstack:
          - { Function: "inner\tname", LineOffset: 1, Column: 2, IsInlineFrame: true }
          - { Function: 0x1234, LineOffset: 4294967295, Column: 3, IsInlineFrame: false }
        MemInfoBlock: { AllocCount: 2, TotalSize: 18446744073709551615, MinSize: 8, MaxSize: 24 }
    CallSites:
      - Frames: [{ Function: 0x1234, LineOffset: 7, Column: 0, IsInlineFrame: true }]
        CalleeGuids: [0x1, 0x1234]
DataAccessProfiles:
  SampledRecords:
    - { Symbol: table, AccessCount: 9, Locations: [{ FileName: a.c, Line: 3 }] }
    - { Hash: 77, AccessCount: 1 }
  KnownColdSymbols: [unused]
  KnownColdStrHashes: [5, 6]
