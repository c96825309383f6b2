"""Finds using-declarations and namespace aliases that their source file does not use.

clang-tidy looks for them only in a unit's main file, and most sources are included by one.

usage: check_unused_names.py FILE...
"""

import re
import sys
from pathlib import Path

DECLARATION = re.compile(r"^ *(?:using [\w:]+::(\w+);|namespace (\w+) = )", re.MULTILINE)


def unused_names(text: str) -> list[str]:
    rest = "\n".join(line for line in text.splitlines() if not DECLARATION.match(line))
    names = ["".join(groups) for groups in DECLARATION.findall(text)]
    return [name for name in names if not re.search(rf"(?<!::)\b{name}\b", rest)]


if __name__ == "__main__":
    faults = [f"{path}: '{name}' is brought in but not used" for path in sys.argv[1:]
              if path.endswith(".cpp") for name in unused_names(Path(path).read_text())]
    sys.exit("\n".join(faults) or None)
