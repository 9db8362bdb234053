# Calls that fit examples/store.yaml, some of them stale.
Functions:
  - Name: _Z10makeBufferm
    AlwaysInline: true
    Calls:
      - Callee: _Znam
        Frames: [{ Function: _Z10makeBufferm, LineOffset: 0, Column: 51, File: a.cpp, Line: 29 }]
  - Name: _Z9makePagesm
    AlwaysInline: true
    Discardable: true
    Calls:
      - Callee: _Z10makeBufferm
        Frames: [{ Function: _Z9makePagesm, LineOffset: 0, Column: 50 }]
  - Name: _Z15reserveCrashLogv
    Calls:
      - Callee: _Z9makePagesm
        Invoke: true
        Frames: [{ Function: _Z15reserveCrashLogv, LineOffset: 0, Column: 44 }]
  - Name: _Z12serveRequesti
    Calls:
      - Callee: _Z10makeBufferm
        NoUnwind: true
        Frames:
          - { Function: _Z10makeRecordm, LineOffset: 0, Column: 50 }
          - { Function: _Z12serveRequesti, LineOffset: 1, Column: 14 }
  - Name: _Z12reserveSparem
    Calls:
      - Callee: _Znam
        Allocation: true
        Frames: [{ Function: _Z12reserveSparem, LineOffset: 2, Column: 53 }]
  - Name: main
    Calls:
      - { Callee: _Z15reserveCrashLogv, Frames: [{ Function: main, LineOffset: 4, Column: 18 }] }
      - { Callee: _Z12reserveSparem, Frames: [{ Function: main, LineOffset: 6, Column: 18 }] }
      - { Callee: null, NoInline: true, Frames: [{ Function: main, LineOffset: 7 }] }
