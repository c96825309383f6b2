"""Writes the man page and the shells' completions from what `shale --help` prints.

usage: describe.py SHALE FOLDER
"""

import re
import subprocess
import sys
from pathlib import Path


def man_page(text: str) -> str:
    summary, commands, *sections, exit_codes = text.strip().split("\n\n")
    parts = [("SYNOPSIS", commands), ("DESCRIPTION", summary)]
    parts += [(title.upper(), body) for title, _, body in (s.partition("\n") for s in sections)]
    page = ".TH SHALE 1\n.SH NAME\nshale \\- a shader compiler\n"
    for title, body in [*parts, ("EXIT STATUS", exit_codes)]:
        escaped = body.replace("\\", "\\e").replace("-", "\\-")
        page += f".SH {title}\n.nf\n{escaped}\n.fi\n"
    return page


def main(shale: str, folder: str) -> None:
    text = subprocess.check_output([shale, "--help"], text=True)
    commands = " ".join(re.findall(r"^  shale (\S+)", text, re.MULTILINE))
    found = re.findall(r"(?<=\s)--?[A-Za-z][\w-]*(?![\w.-])", text)
    flags = " ".join(sorted({flag for flag in found if not re.search("NAME|KIND", flag)}))
    files = {
        "shale.1": man_page(text),
        "shale.bash": f"""_shale() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} choices=
  ((COMP_CWORD == 1)) && choices='{commands}'
  [[ $word == -* ]] && choices='{flags}'
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}}
complete -o default -F _shale shale
""",
        "_shale": f"""#compdef shale
if ((CURRENT == 2)); then compadd {commands}
elif [[ $PREFIX == -* ]]; then compadd -- {flags}
else _files
fi
""",
    }
    for name, content in files.items():
        Path(folder, name).write_text(content)


if __name__ == "__main__":
    main(*sys.argv[1:])
