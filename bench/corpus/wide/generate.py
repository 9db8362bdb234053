"""Writes a C program with many compile units and call sites into the current directory."""
from pathlib import Path

UNITS = 2000
FUNCTIONS_PER_UNIT = 5
ALLOCATIONS_PER_FUNCTION = 5

PROLOGUE = """\
void *malloc(unsigned long size);
void free(void *block);

static inline __attribute__((always_inline)) void use(unsigned long size) {
  volatile char *block = malloc(size);
  *block = 1;
  free((void *)block);
}
"""

MAIN = """\
int atoi(const char *text);

/* Each bit of the route picks one of two calls, so each route has a stack of its own. */
static void follow(int route) {
  if (route == 1)
    for (unsigned i = 0; i < sizeof units / sizeof *units; i++) units[i]();
  else if (route % 2)
    follow(route / 2);
  else
    follow(route / 2);
}

/* The arguments are the number of routes, and of those to skip. Each reaches every allocation. */
int main(int argc, char **argv) {
  int first = 64 + (argc > 2 ? atoi(argv[2]) : 0);
  for (int i = 0; i < (argc > 1 ? atoi(argv[1]) : 1); i++) follow(first + i);
}
"""


def function(signature: str, calls: list[str]) -> str:
    body = "".join(f"  {call};\n" for call in calls)
    return f"\n{signature} {{\n{body}}}\n"


def unit(number: int) -> str:
    names = [f"unit{number}_step{step}" for step in range(FUNCTIONS_PER_UNIT)]
    text = PROLOGUE
    for step, name in enumerate(names):
        sizes = [8 + (number * 37 + step * 11 + site * 101) % 500
                 for site in range(ALLOCATIONS_PER_FUNCTION)]
        text += function(f"void {name}(void)", [f"use({size})" for size in sizes])
    return text + function(f"void unit{number}(void)", [f"{name}()" for name in names])


def main() -> None:
    for number in range(UNITS):
        Path(f"unit{number}.c").write_text(unit(number))
    declarations = "".join(f"void unit{number}(void);\n" for number in range(UNITS))
    table = "".join(f"  unit{number},\n" for number in range(UNITS))
    Path("main.c").write_text(
        f"{declarations}\nstatic void (*const units[])(void) = {{\n{table}}};\n\n{MAIN}")


if __name__ == "__main__":
    main()
