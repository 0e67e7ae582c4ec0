"""HDFS and YARN on loopback, from Hadoop's own jars, each daemon in a process of its own."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from xml.sax.saxutils import escape

import psutil

from cluster.servers import JAVA_HOME, LOOPBACK, QUICK_JVM, SPARK_HOME, Process, free_ports
from driftcat.runtime.jars import Jar, cache_folder, staged

# The servers, which go with the Hadoop client inside Spark 4.1, and what they need besides.
SERVER_JARS = (
    Jar(
        "org.apache.hadoop",
        "hadoop-client-minicluster",
        "3.4.2",
        "ae2406c544825b7734b8aad4f87eff60d9ec422284f0b16c2856032083b63c77",
    ),
    Jar("javax.xml.bind", "jaxb-api", "2.3.1", "88b955a0df57880a26a74708bc34f74dcaf8ebf4e78843a28b50eae945732b06"),
    Jar("com.sun.xml.bind", "jaxb-impl", "2.3.9", "3ba42e1fe670bc9d04409f2493f5482dc96cac21caa11adb27b897e57386fef6"),
    Jar(
        "com.sun.activation",
        "jakarta.activation",
        "1.2.2",
        "02156773e4ae9d048d14a56ad35d644bee9f1052a791d072df3ded3c656e6e1a",
    ),
    Jar(
        "org.bouncycastle",
        "bcprov-jdk18on",
        "1.78.1",
        "add5915e6acfc6ab5836e1fd8a5e21c6488536a8c1f21f386eeb3bf280b702d7",
    ),
    Jar(
        "org.bouncycastle",
        "bcpkix-jdk18on",
        "1.78.1",
        "4b48ea084e5232b9d79ebca1887b9de037b124931807cd60710748c2aee08cc9",
    ),
    Jar(
        "org.bouncycastle",
        "bcutil-jdk18on",
        "1.78.1",
        "d9fa56f97b0f761ce3bc8d9d74c5d7137a987bf5bd3abfe1003f9bafa45a1d2f",
    ),
)
ADDRESSES = (
    "dfs.namenode.rpc-address",
    "dfs.namenode.http-address",
    "dfs.datanode.address",
    "dfs.datanode.http.address",
    "dfs.datanode.ipc.address",
    "yarn.resourcemanager.address",
    "yarn.resourcemanager.scheduler.address",
    "yarn.resourcemanager.resource-tracker.address",
    "yarn.resourcemanager.admin.address",
    "yarn.resourcemanager.webapp.address",
    "yarn.nodemanager.address",
    "yarn.nodemanager.localizer.address",
    "yarn.nodemanager.webapp.address",
)
DAEMONS = (
    "hdfs.server.namenode.NameNode",
    "hdfs.server.datanode.DataNode",
    "yarn.server.resourcemanager.ResourceManager",
    "yarn.server.nodemanager.NodeManager",
)
YARN = "org.apache.hadoop.yarn.server.resourcemanager"


class Hadoop:
    def __init__(self, folder):
        self.folder, self._processes = folder, []
        for name in ("conf", "logs", "tmp"):
            (folder / name).mkdir()
        ports = free_ports(len(ADDRESSES))
        self._addresses = {key: f"{LOOPBACK}:{port}" for key, port in zip(ADDRESSES, ports, strict=True)}
        self._configure()
        self.environment = {
            "PATH": f"{SPARK_HOME / 'bin'}:{os.defpath}",
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "JAVA_HOME": JAVA_HOME,
            "JAVA_TOOL_OPTIONS": QUICK_JVM,
            "HADOOP_CONF_DIR": str(folder / "conf"),
            "SPARK_CONF_DIR": str(folder / "conf"),
            "SPARK_HOME": str(SPARK_HOME),
            "SPARK_LOCAL_IP": LOOPBACK,
        }

    def start(self):
        self._java(DAEMONS[0], "-format", "-nonInteractive").finish()
        _, data_node, resource_manager, node_manager = map(self._java, DAEMONS)
        data_node.wait_until(lambda: "successfully registered" in data_node.output)
        resource_manager.wait_until(lambda: "Transitioned to active state" in resource_manager.output)
        node_manager.wait_until(lambda: "Registered with ResourceManager" in node_manager.output)

    def dfs(self, *arguments):
        """`hdfs dfs`"""
        return self._java("fs.FsShell", *arguments).finish()

    def run(self, name, command, cwd):
        log = self.folder / "logs" / f"{len(self._processes)}-{name}.log"
        self._processes.append(Process(command, log, cwd=cwd, env=self.environment))
        return self._processes[-1]

    def containers(self, application):
        """The folder of each container's logs, in order of attempt. An attempt's first is its driver."""
        return sorted((self.folder / "containers" / application).glob("container_*"))

    def container_processes(self, name="container_"):
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                variables = process.environ()
                is_ours = variables.get("LOG_DIRS", "").startswith(str(self.folder))
                if is_ours and variables.get("CONTAINER_ID", "").startswith(name):
                    yield process

    def stop(self):
        for process in reversed(self._processes):
            process.kill()
        # A container is a session of its own, and outlives a node manager that is killed.
        for process in self.container_processes():
            with suppress(psutil.Error):
                process.kill()
        shutil.rmtree(self.folder / "tmp", ignore_errors=True)

    def _java(self, name, *arguments):
        jars = [staged(jar, cache_folder() / "jars") for jar in SERVER_JARS] + _client_jars()
        command = [Path(JAVA_HOME, "bin", "java"), "-Xmx384m", "--add-opens=java.base/java.lang=ALL-UNNAMED"]
        # Without its native library, Hadoop starts `chmod` for each file of an archive that it unpacks.
        command += ["-Djdk.lang.Process.launchMechanism=VFORK"]
        command += ["-cp", os.pathsep.join(map(str, [self.folder / "conf", *jars])), f"org.apache.hadoop.{name}"]
        return self.run(name.rpartition(".")[2], [*command, *arguments], self.folder)

    def _configure(self):
        hadoop = self._addresses | {
            "fs.defaultFS": f"hdfs://{self._addresses['dfs.namenode.rpc-address']}",
            "hadoop.tmp.dir": self.folder / "tmp",
            "dfs.replication": 1,
            "dfs.datanode.hostname": LOOPBACK,
            "yarn.resourcemanager.hostname": LOOPBACK,
            "yarn.nodemanager.hostname": LOOPBACK,
            "yarn.nodemanager.log-dirs": self.folder / "containers",
            "yarn.nodemanager.resource.memory-mb": 16384,
            "yarn.nodemanager.vmem-check-enabled": "false",
            "yarn.nodemanager.disk-health-checker.enable": "false",
            "yarn.nodemanager.env-whitelist": "JAVA_HOME,JAVA_TOOL_OPTIONS,PATH,LANG,SPARK_LOCAL_IP",
            "yarn.resourcemanager.scheduler.class": f"{YARN}.scheduler.fifo.FifoScheduler",
        }
        entries = "".join(
            f"<property><name>{key}</name><value>{escape(str(value))}</value></property>\n"
            for key, value in hadoop.items()
        )
        for name in ("core", "hdfs", "yarn"):
            (self.folder / "conf" / f"{name}-site.xml").write_text(f"<configuration>\n{entries}</configuration>\n")
        spark = {
            # As on a real cluster, whose nodes have Spark installed.
            "spark.yarn.jars": f"local:{SPARK_HOME}/jars/*",
            "spark.ui.enabled": "false",
            "spark.driver.bindAddress": LOOPBACK,
            "spark.executorEnv.SPARK_LOCAL_IP": LOOPBACK,
            "spark.yarn.appMasterEnv.SPARK_LOCAL_IP": LOOPBACK,
        }
        (self.folder / "conf" / "spark-defaults.conf").write_text("".join(f"{k} {v}\n" for k, v in spark.items()))
        (self.folder / "conf" / "log4j2.properties").write_text(
            "rootLogger = info, console\nappender.console.type = Console\nappender.console.name = console\n"
            "appender.console.target = SYSTEM_ERR\n"
        )


def _client_jars():
    wanted = ("hadoop-client-", "slf4j-api", "log4j-", "jcl-over", "snappy")
    return [jar for jar in (SPARK_HOME / "jars").iterdir() if jar.name.startswith(wanted)]
