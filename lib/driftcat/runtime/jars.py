"""Delta's jars, fetched once by the Ivy inside pyspark. `python -m driftcat.runtime.jars FOLDER` stages them."""

import argparse
import hashlib
import logging
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pyspark
from pyspark.find_spark_home import _find_spark_home

from driftcat.errors import DriftcatError, SetupError
from driftcat.runtime.java import find_java
from driftcat.runtime.releases import Release, release_of

log = logging.getLogger(__name__)

SHA256 = {
    "delta-spark_2.12-3.2.0": "51d473537d1bc10c81f48b03d8e2a6b604e1b421a70835ec12e917a4245a31d5",
    "delta-spark_2.12-3.3.3": "4912bf902a1c453aba3bd838ff212dedd357155212f9bb37a6b47d97f2827ebc",
    "delta-spark_2.13-4.0.1": "a1e76860b19fe1e6b205a4ea7a9099a2f9575d39bb71d49b3e679b299d0efb91",
    "delta-spark_4.0_2.13-4.4.1": "d0766b4b0ace348dca7a5851418767e1eea170c7303c4771cda2934f49627ce8",
    "delta-spark_4.1_2.13-4.4.1": "ef0e152d6f43a22a4fed7b65a1b7508cee1e20a70f7d301fb53c6a9225e1b979",
    "delta-spark_4.2_2.13-4.4.1": "2b1d2cd411bf0bbced64b96fe621f8ffce7bb6e394c8064ab783fc6edce449be",
    "delta-storage-3.2.0": "58aab63eba7736fea9e03eafb0dde6704a34a70f570c1a69ab8e4012c25a95d4",
    "delta-storage-3.3.3": "45ad193053fd30cebe6d9ab1889873cde39b223a0f210e00ebee8b6642476901",
    "delta-storage-4.0.1": "ecc42c5aaa51c423312d9e4e48aa4a12b34740bf2c37de0e8f279277ec3d12e4",
    "delta-storage-4.4.1": "f585818d646cb3625b305270ec24f3e6f0b6ea63ed9bac1ae8f340f8faaeae8f",
}


class Jar(NamedTuple):
    group: str
    artifact: str
    version: str
    sha256: str

    @property
    def name(self) -> str:
        return f"{self.artifact}-{self.version}.jar"


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "driftcat")


def jars_of(release: Release) -> list[Jar]:
    artifacts = (release.delta_artifact, "delta-storage")
    return [Jar("io.delta", name, release.delta, SHA256[f"{name}-{release.delta}"]) for name in artifacts]


def delta_jars(release: Release, folder: str | None = None) -> list[Path]:
    """The jars in `folder`, or else in the user's cache, fetched on first use."""
    if folder is None:
        return [staged(jar, cache_folder() / "jars") for jar in jars_of(release)]
    return [_verified(jar, Path(folder, jar.name).absolute()) for jar in jars_of(release)]


def staged(jar: Jar, folder: Path) -> Path:
    path = folder / jar.name
    if path.is_file():
        return _verified(jar, path)
    log.info("Fetching %s, once", jar.name)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        ivy = next(Path(_find_spark_home(), "jars").glob("ivy-*.jar"))
        command = [find_java().path, "-jar", str(ivy), "-cache", "cache", "-notransitive", "-confs", "master"]
        command += ["-dependency", jar.group, jar.artifact, jar.version, "-retrieve", "[artifact]-[revision].[ext]"]
        subprocess.run(command, cwd=scratch, capture_output=True)
        fetched = Path(scratch, jar.name)
        if not fetched.is_file():
            raise SetupError(
                f"Could not fetch {jar.name} from Maven. Copy it into {folder}, "
                "or set spark.jars_folder to a folder that holds it."
            )
        if _sha256(fetched) != jar.sha256:
            raise SetupError(f"The fetched {jar.name} has the wrong checksum. Check your Maven proxy.")
        return fetched.replace(path)


def _verified(jar: Jar, path: Path) -> Path:
    if not path.is_file():
        raise SetupError(
            f"{path} is missing. On a machine with a network, run `python -m driftcat.runtime.jars FOLDER "
            "--spark VERSION` and copy the folder here."
        )
    if _sha256(path) != jar.sha256:
        raise SetupError(f"{path} has the wrong checksum, so it is cut short or another file. Delete or replace it.")
    return path


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Fetch Delta's jars.")
    parser.add_argument("folder", type=Path, nargs="?", default=cache_folder() / "jars")
    parser.add_argument("--spark", default=pyspark.__version__, help="the release of Spark that they are for")
    arguments = parser.parse_args()
    try:
        for delta_jar in jars_of(release_of(arguments.spark)):
            staged(delta_jar, arguments.folder.absolute())
    except DriftcatError as error:
        sys.exit(str(error))
