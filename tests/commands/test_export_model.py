import subprocess
import sys
from importlib.resources import files

import pytest

from driftcat import load_model
from driftcat.commands.export_model import export_model
from driftcat.errors import StoreError
from driftcat.text.versions import tokenizer_identity
from support import driftcat, published


def test_the_same_store_gives_the_same_file(first_build, tmp_path):
    for name in ("first.model", "second.zip"):
        driftcat("export", "model", "--store", first_build / "store", "--output", tmp_path / name)
    assert (tmp_path / "first.model").read_bytes() == (tmp_path / "second.zip").read_bytes()
    assert load_model(tmp_path / "first.model").categories == ["economy", "politics", "science", "society", "sports"]


def test_the_user_dictionary_travels_in_the_file(first_build, tmp_path):
    source, dictionary, output = tmp_path / "user.csv", tmp_path / "user.dic", tmp_path / "archive.model"
    source.write_text(
        "試合監督,4786,4786,-9000,試合監督,名詞,固有名詞,一般,*,*,*,シアイカントク,試合監督,*,A,*,*,*\n", "utf-8"
    )
    build = [sys.executable, "-c", "from sudachipy.command_line import main; main()", "ubuild"]
    system = files("sudachidict_core") / "resources" / "system.dic"
    subprocess.run([*build, "-s", str(system), "-o", dictionary, source], check=True, capture_output=True)
    snapshot = published(first_build / "store")
    export_model(snapshot, [], str(output))
    assert load_model(output).predict(["試合監督"])[0].category == "sports"

    snapshot.run.settings["text"]["user_dictionary"] = str(dictionary)
    with pytest.raises(StoreError, match="tokenizer has changed"):
        export_model(snapshot, [], str(output))
    snapshot.run.versions["tokenizer"] = tokenizer_identity(snapshot.settings.method_text)
    export_model(snapshot, [], str(output))
    dictionary.unlink()
    # As one word, it is unknown to these models.
    assert load_model(output).predict(["試合監督"])[0].category is None
