// A program small enough to be symbolized on every execution of fuzz_raw.
#define NOINLINE __attribute__((noinline))

char *volatile kept;

NOINLINE void allocate(int size) {
  kept = new char[size];
  kept[size / 2] = 1;
}

inline void inlined(int size) { allocate(size * 2); }

NOINLINE void descend(int depth) {
  inlined(8 + depth);
  if (depth > 0) descend(depth - 1);
}

int main() {
  allocate(24);
  delete[] kept;
  descend(2);
}
