"""Real programs, from Debian's source packages. The machine's own apt lists are left alone."""
import subprocess
from pathlib import Path

from measure import output_of


def source_of(package: str, cache: Path) -> Path:
    """The unpacked tree, which is fetched once."""
    home = cache / package
    if not list(home.glob("*/debian")):
        for directory in cache / "lists" / "partial", cache / "archives", home:
            directory.mkdir(parents=True, exist_ok=True)
        mirrors = output_of(["apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)",
                             "Origin: Debian", "Label: Debian"])
        (cache / "sources.list").write_text(f"deb-src {min(mirrors.splitlines())} main\n")
        apt = ["apt-get", "-qq", f"-oDir::Etc::sourcelist={cache}/sources.list",
               "-oDir::Etc::sourceparts=-", f"-oDir::State::lists={cache}/lists",
               f"-oDir::Cache={cache}"]
        output_of([*apt, "update"])
        subprocess.run([*apt, "source", package], cwd=home, check=True, capture_output=True)
    return next(home.glob("*/debian")).parent
