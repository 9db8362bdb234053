---
# A toy profile, modelled on bench/corpus/small.cpp: makeBuffer serves both cold and warm callers.
HeapProfileRecords:
  - GUID: _Z10makeBufferm
    AllocSites:
      - Callstack:
          - { Function: _Z10makeBufferm, LineOffset: 0, Column: 51, IsInlineFrame: false }
          - { Function: _Z9makePagesm, LineOffset: 0, Column: 50, IsInlineFrame: false }
          - { Function: _Z15reserveCrashLogv, LineOffset: 0, Column: 44, IsInlineFrame: false }
          - { Function: main, LineOffset: 3, Column: 18, IsInlineFrame: false }
        MemInfoBlock: { AllocCount: 1, TotalSize: 262144, TotalLifetime: 300000, TotalLifetimeAccessDensity: 0 }
      - Callstack:
          - { Function: _Z10makeBufferm, LineOffset: 0, Column: 51, IsInlineFrame: false }
          - { Function: _Z10makeRecordm, LineOffset: 0, Column: 50, IsInlineFrame: true }
          - { Function: _Z17reserveUndoRecordv, LineOffset: 0, Column: 46, IsInlineFrame: false }
          - { Function: main, LineOffset: 4, Column: 46, IsInlineFrame: false }
        MemInfoBlock: { AllocCount: 8, TotalSize: 65536, TotalLifetime: 2400000, TotalLifetimeAccessDensity: 0 }
      - Callstack:
          - { Function: _Z10makeBufferm, LineOffset: 0, Column: 51, IsInlineFrame: false }
          - { Function: _Z9makePagesm, LineOffset: 0, Column: 50, IsInlineFrame: false }
          - { Function: _Z9openCachev, LineOffset: 1, Column: 14, IsInlineFrame: false }
          - { Function: main, LineOffset: 6, Column: 18, IsInlineFrame: false }
        MemInfoBlock: { AllocCount: 1, TotalSize: 4096, TotalLifetime: 300000, TotalLifetimeAccessDensity: 333 }
      - Callstack:
          - { Function: _Z10makeBufferm, LineOffset: 0, Column: 51, IsInlineFrame: false }
          - { Function: _Z10makeRecordm, LineOffset: 0, Column: 50, IsInlineFrame: true }
          - { Function: _Z12serveRequesti, LineOffset: 1, Column: 14, IsInlineFrame: false }
          - { Function: main, LineOffset: 7, Column: 38, IsInlineFrame: false }
        MemInfoBlock: { AllocCount: 200, TotalSize: 32000, TotalLifetime: 0, TotalLifetimeAccessDensity: 160000000 }
  - GUID: _Z9makePagesm
    CallSites:
      - Frames:
          - { Function: _Z9makePagesm, LineOffset: 0, Column: 50, IsInlineFrame: false }
  - GUID: _Z15reserveCrashLogv
    CallSites:
      - Frames:
          - { Function: _Z15reserveCrashLogv, LineOffset: 0, Column: 44, IsInlineFrame: false }
  - GUID: main
    CallSites:
      - Frames:
          - { Function: main, LineOffset: 3, Column: 18, IsInlineFrame: false }
      - Frames:
          - { Function: main, LineOffset: 4, Column: 46, IsInlineFrame: false }
      - Frames:
          - { Function: main, LineOffset: 6, Column: 18, IsInlineFrame: false }
      - Frames:
          - { Function: main, LineOffset: 7, Column: 38, IsInlineFrame: false }
      - Frames:
          - { Function: main, LineOffset: 5, Column: 18, IsInlineFrame: false }
  - GUID: _Z10makeRecordm
    CallSites:
      - Frames:
          - { Function: _Z10makeRecordm, LineOffset: 0, Column: 50, IsInlineFrame: true }
          - { Function: _Z17reserveUndoRecordv, LineOffset: 0, Column: 46, IsInlineFrame: false }
      - Frames:
          - { Function: _Z10makeRecordm, LineOffset: 0, Column: 50, IsInlineFrame: true }
          - { Function: _Z12serveRequesti, LineOffset: 1, Column: 14, IsInlineFrame: false }
  - GUID: _Z17reserveUndoRecordv
    CallSites:
      - Frames:
          - { Function: _Z10makeRecordm, LineOffset: 0, Column: 50, IsInlineFrame: true }
          - { Function: _Z17reserveUndoRecordv, LineOffset: 0, Column: 46, IsInlineFrame: false }
  - GUID: _Z9openCachev
    CallSites:
      - Frames:
          - { Function: _Z9openCachev, LineOffset: 1, Column: 14, IsInlineFrame: false }
  - GUID: _Z12serveRequesti
    CallSites:
      - Frames:
          - { Function: _Z10makeRecordm, LineOffset: 0, Column: 50, IsInlineFrame: true }
          - { Function: _Z12serveRequesti, LineOffset: 1, Column: 14, IsInlineFrame: false }
  - GUID: _Z12reserveSparem
    AllocSites:
      - Callstack:
          - { Function: _Z12reserveSparem, LineOffset: 0, Column: 53, IsInlineFrame: false }
          - { Function: main, LineOffset: 5, Column: 18, IsInlineFrame: false }
        MemInfoBlock: { AllocCount: 1, TotalSize: 1048576, TotalLifetime: 300000, TotalLifetimeAccessDensity: 0 }
...
