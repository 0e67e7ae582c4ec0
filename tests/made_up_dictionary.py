"""A user dictionary of one word."""

import subprocess
import sys
from importlib.resources import files

# The system dictionary cuts it in two, and the sample's sports articles have both halves.
WORD = "試合監督"


def write_dictionary(path, word=WORD):
    source, system = path.with_suffix(".csv"), files("sudachidict_core") / "resources" / "system.dic"
    source.write_text(f"{word},4786,4786,-9000,{word},名詞,固有名詞,一般,*,*,*,シアイ,{word},*,A,*,*,*\n", "utf-8")
    build = [sys.executable, "-c", "from sudachipy.command_line import main; main()", "ubuild"]
    subprocess.run([*build, "-s", str(system), "-o", path, source], check=True, capture_output=True)
    return path
