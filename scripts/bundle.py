"""Build the folder that a Spark cluster needs to run driftcat. docs/cluster.md says how to submit from it."""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from driftcat.errors import DriftcatError, SetupError
from driftcat.runtime.jars import Jar, cache_folder, jars_of, staged
from driftcat.runtime.releases import release_of

PROJECT = Path(__file__).resolve().parent.parent
ARCHIVE = "environment.tar.gz"
NO_LEFTOVERS = shutil.ignore_patterns("__pycache__", "*.egg-info")
# NumPy is left whole, since some of its releases import from their own tests.
WITH_TESTS = ("matplotlib", "numba", "pandas", "pyarrow", "scipy", "sklearn")
# These go with the Hadoop inside Spark 4.1.
S3_JARS = [
    Jar("org.apache.hadoop", "hadoop-aws", "3.4.2", "d2d24e6b715b5656b9d238bf13b6682a07e2004dd36aad74a73aeb854319f4d9"),
    Jar(
        "software.amazon.awssdk",
        "bundle",
        "2.29.52",
        "62638f33045690c6bc5e496b54b0b2e89a9ad38cbedacdf6e017fea6bc85f55c",
    ),
    Jar(
        "software.amazon.s3.analyticsaccelerator",
        "analyticsaccelerator-s3",
        "1.2.1",
        "11029552e37408e41e689b20150f4b372e0b4f232de321ccafd0fcf443cdfb5a",
    ),
]


def wanted_jars(spark: str, own_delta: bool, with_s3: bool) -> list[Jar]:
    release = release_of(spark, own_delta)
    if with_s3 and release.series != "4.1":
        raise SetupError(
            f"The jars for s3a:// that a bundle can hold are for Spark 4.1. For Spark {spark}, leave them out, "
            "and put hadoop-aws for its own Hadoop and the AWS SDK into the bundle's jars/."
        )
    return ([] if own_delta else jars_of(release)) + (S3_JARS if with_s3 else [])


def build(target: Path, jars: list[Jar], with_encoder: bool) -> None:
    if target.exists() and any(target.iterdir()) and not (target / ARCHIVE).is_file():
        raise SetupError(f"{target} is not a bundle, and would be replaced. Name a new folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        bundle = Path(scratch, "bundle")
        environment = shutil.copytree(dependency_environment(with_encoder), bundle / "environment", symlinks=True)
        install_driftcat(environment, Path(scratch, "source"))
        drop_commands(environment)
        drop_unused_files(environment)
        check_links(environment)
        print("Packing the environment", flush=True)
        with tarfile.open(bundle / ARCHIVE, "w:gz", compresslevel=1) as archive:
            archive.add(environment, ".")
        (bundle / "jars").mkdir()
        for jar in jars:
            shutil.copy(staged(jar, cache_folder() / "jars"), bundle / "jars")
        for name in ("jobs", "conf"):
            shutil.copytree(PROJECT / name, bundle / name, ignore=NO_LEFTOVERS)
        shutil.copy(PROJECT / "scripts" / "submit", bundle)
        if target.exists():
            shutil.rmtree(target)
        bundle.rename(target)


def pinned_dependencies(with_encoder: bool) -> list[str]:
    """Everything driftcat needs, at the versions installed here. Spark is left out: the cluster has its own."""
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    declared = project["dependencies"] + (project["optional-dependencies"]["encoder"] if with_encoder else [])
    pending, versions = [Requirement(line) for line in declared], {}
    while pending:
        requirement = pending.pop()
        name = canonicalize_name(requirement.name)
        if name != "pyspark" and name not in versions:
            versions[name] = metadata.version(name)
            extras = [{"extra": extra} for extra in ("", *requirement.extras)]
            needs = map(Requirement, metadata.requires(name) or [])
            pending += [need for need in needs if not need.marker or any(map(need.marker.evaluate, extras))]
    return sorted(f"{name}=={version}" for name, version in versions.items())


def dependency_environment(with_encoder: bool) -> Path:
    """A virtual environment only links to its interpreter, whereas conda-forge's Python runs from any folder."""
    python, pins = f"python={sys.version_info.major}.{sys.version_info.minor}", pinned_dependencies(with_encoder)
    key = hashlib.sha256(" ".join([python, *pins]).encode()).hexdigest()[:12]
    cached = cache_folder() / f"environment-{key}"
    if not cached.exists():
        print(f"Fetching Python and {len(pins)} packages into {cached}, once", flush=True)
        cached.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cached.parent) as scratch:
            prefix = Path(scratch, "environment")
            create_conda_environment(prefix, python)
            pip_install(prefix, *pins)
            prefix.rename(cached)
    return cached


def create_conda_environment(prefix: Path, package: str) -> None:
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        raise SetupError(f"Install micromamba, mamba or conda, to fetch {package} from conda-forge.")
    channel = ["--override-channels", "--channel", "conda-forge"]
    subprocess.run([conda, "create", "--yes", "--quiet", "--prefix", prefix, *channel, package], check=True)


def pip_install(environment: Path, *requirements: str | Path) -> None:
    pip = [sys.executable, "-m", "pip", "--python", str(environment / "bin" / "python")]
    # A package in the builder's own site folder must not count as installed.
    options = ["--quiet", "--no-deps", "--ignore-installed", "--no-warn-script-location", "--root-user-action=ignore"]
    subprocess.run([*pip, "install", *options, *requirements], check=True)


def install_driftcat(environment: Path, source: Path) -> None:
    """From a copy, since setuptools would also pack whatever an earlier build left in the checkout."""
    shutil.copytree(PROJECT / "lib", source / "lib", ignore=NO_LEFTOVERS)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(PROJECT / name, source)
    pip_install(environment, source)


def drop_commands(environment: Path) -> None:
    """Their first lines name the folder that they were installed in. Only the interpreter can move."""
    interpreter = (environment / "bin" / "python").resolve()
    for path in (environment / "bin").iterdir():
        if path.resolve() != interpreter:
            path.unlink()


def drop_unused_files(environment: Path) -> None:
    """A node takes time over each file that it unpacks, and a fifth of them are libraries' own tests and C headers."""
    [packages] = {path.resolve() for path in environment.glob("lib/python*/site-packages")}
    tests = [folder for name in WITH_TESTS for folder in (packages / name).rglob("tests")]
    for folder in [*tests, environment / "include", packages / "pyarrow" / "include"]:
        shutil.rmtree(folder, ignore_errors=True)


def check_links(environment: Path) -> None:
    for path in environment.rglob("*"):
        if path.is_symlink():
            destination = os.path.normpath(path.parent.relative_to(environment) / path.readlink())
            if Path(destination).parts[:1] in (("/",), ("..",)):
                raise SetupError(f"{path} links to {path.readlink()}, which is outside the archive.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--spark", default=metadata.version("pyspark"), help="the cluster's release, such as 3.5.6")
    parser.add_argument("--own-delta", action="store_true", help="leave Delta out, for a cluster that has it")
    parser.add_argument("--s3", action="store_true", help="add the jars for s3a://, for a cluster that lacks them")
    parser.add_argument("--encoder", action="store_true", help="add the packages of the encoder extra")
    arguments = parser.parse_args()
    try:
        jars = wanted_jars(arguments.spark, arguments.own_delta, arguments.s3)
        build(arguments.folder.resolve(), jars, arguments.encoder)
    except (DriftcatError, subprocess.CalledProcessError) as error:
        sys.exit(str(error))
    print(f"Built {arguments.folder} for Spark {arguments.spark}")
