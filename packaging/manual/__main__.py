"""python3 -m manual SHARE PROGRAM...: writes each program's files where they lie in a share/ folder."""

import sys
from pathlib import Path

from manual import bash, man, zsh
from manual.description import describe

for program in map(describe, sys.argv[2:]):
    files = {
        f"man/man1/{program.name}.1": man.page(program),
        f"bash-completion/completions/{program.name}": bash.script(program),
        f"zsh/site-functions/_{program.name}": zsh.script(program),
    }
    for name, content in files.items():
        path = Path(sys.argv[1], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
