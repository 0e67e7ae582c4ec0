import subprocess
from pathlib import Path

import pytest

from driftcat.errors import SetupError
from driftcat.runtime.jars import cache_folder

pytestmark = pytest.mark.cluster

TOKENISE_AND_SHOW_FILES = """
import sys, sklearn.svm, numba
from driftcat.settings import Settings
from driftcat.text.tokenizer import tokenizer_for
tokenizer_for(Settings().method_text).tokenize("", "東京で会議")
print(*sys.path, open("/proc/self/maps").read())
"""


def test_the_environment_uses_nothing_from_where_it_was_built(bundle):
    command = [bundle / "environment" / "bin" / "python", "-c", TOKENISE_AND_SHOW_FILES]
    used = subprocess.run(command, cwd=bundle, env={}, capture_output=True, text=True, check=True).stdout
    assert f"{bundle}/environment/bin/python" in used
    assert "sudachidict_core" in used
    for elsewhere in (cache_folder(), Path(__file__).parents[2]):
        assert str(elsewhere) not in used.replace(str(bundle), "")


def test_the_bundle_brings_no_spark(bundle):
    [packages] = {path.resolve() for path in bundle.glob("environment/lib/python*/site-packages")}
    assert {path.name for path in packages.iterdir()} & {"numpy", "pyspark", "py4j"} == {"numpy"}


@pytest.mark.parametrize("target", ["/usr/bin/python3", "../../python3"])
def test_a_link_out_of_the_archive_fails_the_build(bundle_script, tmp_path, target):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "inside").symlink_to("../lib/python3")
    bundle_script.check_links(tmp_path)
    (tmp_path / "bin" / "python").symlink_to(target)
    with pytest.raises(SetupError, match="outside the archive"):
        bundle_script.check_links(tmp_path)


def test_a_folder_of_other_files_is_not_replaced(bundle_script, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SetupError, match="is not a bundle"):
        bundle_script.build(tmp_path, jars=[], with_encoder=False)
    assert (tmp_path / "notes.txt").read_text() == "mine"
