"""Class-data sharing: a JVM maps Spark's classes from one file in the user's cache, parsed and verified already.

A JVM ignores an archive that is damaged, or that another Java or other jars made, so the worst case is a usual start.
"""

import hashlib
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JError
from pyspark.find_spark_home import _find_spark_home

from driftcat.runtime.jars import cache_folder
from driftcat.runtime.java import Java

# A run that has written a Delta table has loaded more. An archive from a shorter run would lack most of them.
FEWEST_CLASSES = 20_000
UNUSED_SECONDS = 30 * 24 * 3600
# These put a folder on the class path, and then Java makes no archive.
CONFIGURATION_FOLDERS = {"SPARK_CONF_DIR", "HADOOP_CONF_DIR", "YARN_CONF_DIR", "SPARK_DIST_CLASSPATH"}


def folder_for(java: Java, options: list[str]) -> Path | None:
    """The folder of the archive for this Java and this Spark. None if there can be none."""
    home = Path(_find_spark_home())
    if "sharing" not in java.banner or java.version.startswith("11.") or CONFIGURATION_FOLDERS & os.environ.keys():
        return None
    if any(home.glob("conf/*")):
        return None
    jars = [(str(jar), jar.stat().st_size, jar.stat().st_mtime) for jar in sorted(home.glob("jars/*.jar"))]
    # The rest of the banner repeats the options in the environment.
    build = [line for line in java.banner.splitlines() if "build" in line]
    key = hashlib.sha256(repr((Path(java.path).resolve(), build, options, jars)).encode()).hexdigest()[:16]
    # There may be no home folder, or one that cannot be written.
    with suppress(OSError, RuntimeError):
        folder = cache_folder() / "classes" / key
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
        # Spark splits the JVM's options at spaces and quotes.
        return None if set(str(folder)) & set(" \t\"'\\:") else folder
    return None


def archive_in(folder: Path) -> Path | None:
    """An archive is named by its size, since one that is cut short would crash the JVM."""
    return next((path for path in folder.glob("*.jsa") if path.stem == str(path.stat().st_size)), None)


def jvm_options(folder: Path) -> list[str]:
    if archive := archive_in(folder):
        return [f"-XX:SharedArchiveFile={archive}", "-XX:+VerifySharedSpaces", "-Xlog:cds*=off"]
    # `save` reaches the management server by reflection.
    opens = "--add-opens=java.management/com.sun.jmx.mbeanserver=ALL-UNNAMED"
    return ["-XX:+RecordDynamicDumpInfo", opens, "-Xlog:cds*=off"]


def save(gateway: Any, folder: Path) -> None:
    """For a JVM that has done its work. The archive appears whole or not at all, so runs need no lock."""
    with suppress(OSError, Py4JError):
        if archive_in(folder):
            return
        jvm = gateway.jvm
        management = jvm.java.lang.management.ManagementFactory
        server, name = management.getPlatformMBeanServer(), jvm.javax.management.ObjectName
        loaded = server.getAttribute(name("java.lang:type=ClassLoading"), "LoadedClassCount")
        if loaded < FEWEST_CLASSES:
            return
        _drop_unused(folder.parent)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            made = Path(scratch, "archive")
            words, arguments = gateway.new_array(jvm.String, 2), gateway.new_array(jvm.Object, 1)
            signature = gateway.new_array(jvm.String, 1)
            words[0], words[1] = "dynamic_dump", str(made)
            arguments[0], signature[0] = words, "[Ljava.lang.String;"
            server.invoke(name("com.sun.management:type=DiagnosticCommand"), "vmCds", arguments, signature)
            made.replace(folder / f"{made.stat().st_size}.jsa")


def _drop_unused(classes: Path) -> None:
    """Each upgrade of Java or Spark leaves an archive behind."""
    for path in classes.iterdir():
        if path.stat().st_mtime < time.time() - UNUSED_SECONDS:
            shutil.rmtree(path)
