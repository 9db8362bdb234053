"""Small profiles, sketched in a line for each context, for the tests of the views."""
import hashlib
import json

from support import mpdata, run

INVALID_NAME = b"bad\xff\xc0utf8"

# Names that would do harm if any view took them for more than text, and how each is shown.
HOSTILE_NAMES = {
    "</script><script>window.hacked=1</script>": "</script><script>window.hacked=1</script>",
    "<img src=x onerror=window.hacked=1><!--": "<img src=x onerror=window.hacked=1><!--",
    "say \"it's\" %s%n": "say \"it's\" %s%n",
    "semi;colon": "semi;colon",
    "two\nlines": "two\\x0alines",
    "\x1b[31mred\x1b]0;title\x07": "\\x1b[31mred\\x1b]0;title\\x07",
    INVALID_NAME: "bad\\xff\\xc0utf8",
}


def context(stack, size, *, count=1, seconds=0.0, density=1.0, **counters):
    """A stack is "leaf caller+2 main": `+2` is a line offset, and a final `*` means inlined."""
    frames = []
    for word in stack.split() if isinstance(stack, str) else stack:
        name, _, line = word.rstrip("*").partition("+")
        frames.append({"Function": name, "LineOffset": int(line or 0), "Column": 1,
                       "IsInlineFrame": word.endswith("*")})
    block = {"AllocCount": count, "TotalSize": size, "TotalLifetime": round(seconds * 1000 * count),
             "TotalLifetimeAccessDensity": round(density * 100 * count), **counters}
    return {"Callstack": frames, "MemInfoBlock": block}


def cold(stack, size, **more):
    return context(stack, size, seconds=300, density=0, **more)


def sketch(path, *contexts):
    """Writes YAML, filing each context as LLVM does: under every function of its inline chain."""
    records = {}
    for site in contexts:
        for frame in site["Callstack"]:
            records.setdefault(frame["Function"], []).append(site)
            if not frame["IsInlineFrame"]:
                break
    lines = [json.dumps({"GUID": name, "AllocSites": sites}) for name, sites in records.items()]
    path.write_text("---\nHeapProfileRecords: [\n" + ",\n".join(lines) + "]\n")
    return path


def shop(path, wrapper="xmalloc"):
    """10,000 bytes, of which 5,000 are cold. Two contexts allocate through `wrapper`."""
    push_back = "_ZNSt6vectorIiSaIiEE9push_backERKi"
    allocate = "_ZNSt15__new_allocatorIiE8allocateEmPKv"
    return sketch(
        path,
        cold(f"{allocate}* {push_back}* _ZN4Shop4loadEi+3 main+1", 4000, TotalAccessCount=0),
        context("_ZN4Shop4loadEi+7 main+1", 500, count=5, seconds=100, density=0.01,
                TotalAccessCount=9),
        context(f"{wrapper} parse+2 parse+5 parse+5 main+2", 3000, count=300, seconds=0.001,
                density=5000, TotalAccessCount=9),
        context(f"{wrapper} render main+3", 1500, count=2, seconds=400, density=2,
                TotalAccessCount=9),
        cold("cache+1 render+4 main+3", 1000, TotalAccessCount=1))


def hostile(folder):
    """A .mpd file with one context for each of HOSTILE_NAMES, all called from main.

    YAML cannot hold invalid UTF-8, so that name comes from a binary in which it was patched."""
    (folder / "bad.c").write_text("int bad__utf8(void) { return 0; } int main(void) {}")
    program = folder / "bad"
    run("clang-22", "-g", folder / "bad.c", "-o", program)
    program.write_bytes(program.read_bytes().replace(b"bad__utf8", INVALID_NAME))
    guid = hex(int.from_bytes(hashlib.md5(INVALID_NAME).digest()[:8], "little"))
    stacks = [[guid if name == INVALID_NAME else name, "main"] for name in HOSTILE_NAMES]
    text = sketch(folder / "hostile.yaml", *(cold(stack, 8) for stack in stacks))
    mpdata("merge", text, "--profiled-binary", program, "-o", folder / "hostile.mpd")
    return folder / "hostile.mpd"
