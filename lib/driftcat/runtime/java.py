"""Finding the Java that Spark will run on."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from driftcat.errors import SetupError
from driftcat.runtime.releases import Release

FIX = "Install Java 17 (on Debian: apt install openjdk-17-jre-headless) or point JAVA_HOME at it."


class Java(NamedTuple):
    path: str
    version: str
    # All that `java -version` prints, which names the very build.
    banner: str


def find_java() -> Java:
    """The `java` that Spark's scripts pick."""
    home = os.environ.get("JAVA_HOME")
    java = shutil.which(Path(home, "bin", "java") if home else "java")
    if java is None:
        raise SetupError(f"There is no java {f'under JAVA_HOME ({home})' if home else 'on the PATH'}. {FIX}")
    banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
    version = re.search(r'version "(\d[^"]*)', banner)
    if version is None:
        raise SetupError(f"{java} does not start: {' '.join(banner.split())} {FIX}")
    return Java(str(java), version[1], banner)


def check_java(version: str, release: Release) -> None:
    feature = int(re.split(r"\D", version.removeprefix("1."))[0])
    if feature not in release.javas:
        wanted = " or ".join(map(str, release.javas))
        raise SetupError(f"This is Java {feature}, but driftcat on Spark {release.series} needs {wanted}. {FIX}")
