"""Starts Hadoop's daemons, and runs programs on Hadoop and on Spark. `within` sets the stage."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

Word = str | Path

DAEMONS = (
    "org.apache.hadoop.hdfs.server.namenode.NameNode",
    "org.apache.hadoop.hdfs.server.datanode.DataNode",
    "org.apache.hadoop.yarn.server.resourcemanager.ResourceManager",
    "org.apache.hadoop.yarn.server.nodemanager.NodeManager",
)
LOGGING = """hadoop.root.logger=INFO,console
log4j.rootLogger=${hadoop.root.logger}
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.target=System.err
log4j.appender.console.layout=org.apache.log4j.SimpleLayout
"""


def call(*words: Word, check: bool = True) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
    if check and done.returncode != 0:
        raise RuntimeError(f"{words} failed:\n{done.stdout[-2000:]}\n{done.stderr[-6000:]}")
    return done


def configure(folder: Path, jvm_options: str) -> None:
    classpath = f"{folder},{os.environ['HADOOP_JARS']}/*"
    sites: dict[str, dict[str, object]] = {
        "core": {"fs.defaultFS": "hdfs://localhost:9000", "hadoop.tmp.dir": folder / "data"},
        "hdfs": {"dfs.replication": 1},
        "yarn": {
            "yarn.resourcemanager.hostname": "localhost",
            "yarn.resourcemanager.scheduler.class": "org.apache.hadoop.yarn.server"
            ".resourcemanager.scheduler.fifo.FifoScheduler",
            "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 100,
            "yarn.nodemanager.aux-services": "mapreduce_shuffle",
            "yarn.nodemanager.log-dirs": folder / "logs",
            "yarn.nodemanager.resource.memory-mb": 4096,  # The master, and two tasks.
            "yarn.nodemanager.vmem-check-enabled": "false",
            "yarn.nodemanager.disk-health-checker.enable": "false",
        },
        "mapred": {
            "mapreduce.framework.name": "yarn",
            "mapreduce.application.classpath": classpath,
            "mapreduce.client.completion.pollinterval": 200,
            "mapreduce.client.progressmonitor.pollinterval": 200,
            "mapreduce.job.reduce.slowstart.completedmaps": 1,
            "mapreduce.jobhistory.address": "",
            "mapreduce.map.maxattempts": 2,
            "mapreduce.reduce.maxattempts": 2,
            "mapreduce.map.java.opts": f"-Xmx600m {jvm_options}",
            "mapreduce.reduce.java.opts": f"-Xmx600m {jvm_options}",
            "yarn.app.mapreduce.am.command-opts": f"-Xmx600m {jvm_options}",
            "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 100,
        },
    }
    write_sites(folder, sites)
    os.environ["HADOOP_CONF_DIR"] = str(folder)


def write_sites(folder: Path, sites: dict[str, dict[str, object]]) -> None:
    for site, settings in sites.items():
        properties = "".join(
            f"<property><name>{name}</name><value>{value}</value></property>\n"
            for name, value in settings.items()
        )
        (folder / f"{site}-site.xml").write_text(f"<configuration>\n{properties}</configuration>")
    (folder / "log4j.properties").write_text(LOGGING)


def wait_until(is_ready: Callable[[], object], log: Path | None = None) -> None:
    deadline = time.monotonic() + 180
    while not is_ready():
        if time.monotonic() > deadline:
            raise RuntimeError(f"the wait is over:\n{log.read_text()[-4000:] if log else ''}")
        time.sleep(0.1)


def wait_for_line(log: Path, words: str, count: int = 1) -> None:
    wait_until(lambda: log.read_text().count(words) >= count, log)


@contextmanager
def daemon(log: Path, *command: Word) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def hadoop_daemons(folder: Path, jvm_options: str = "") -> Iterator[None]:
    configure(folder, jvm_options)
    call("hadoop", DAEMONS[0], "-format")
    with ExitStack() as running:
        for name in DAEMONS:
            running.enter_context(daemon(folder / f"{name.rpartition('.')[2]}.log", "hadoop", name))
        wait_for_line(folder / "DataNode.log", "Successfully sent block")
        wait_for_line(folder / "NodeManager.log", "Registered w")
        yield
    del os.environ["HADOOP_CONF_DIR"]


@dataclass(frozen=True)
class Engine:
    """Where a program runs, and where its files are."""

    runner: str
    options: tuple[str, ...] = ()
    store: str = ""  # "hdfs" or "s3a", if not the local file system
    release: str = ""  # of PySpark, if not the one on the PATH

    @property
    def flags(self) -> list[str]:
        return ["--runner", self.runner, *(f"--engine-option={each}" for each in self.options)]

    def upload(self, folder: Path) -> None:
        """Gives the folder the same path on the engine's file system."""
        if self.store:
            call("hadoop", "fs", "-mkdir", "-p", folder.parent)
            call("hadoop", "fs", "-put", folder, folder.parent)

    def download(self, folder: Path) -> None:
        """Makes the local folder what the engine's is."""
        if self.store:
            shutil.rmtree(folder)
            call("hadoop", "fs", "-get", folder, folder.parent)

    def run(self, command: Sequence[Word], check: bool = True) -> subprocess.CompletedProcess[str]:
        return call(command[0], *self.flags, *command[1:], check=check)


LOCAL = Engine("local")
YARN = Engine("hadoop", store="hdfs")
# Hadoop's own tasks and shuffle in one JVM, which takes a fifth of the time.
HADOOP_IN_ONE_JVM = Engine(
    "hadoop",
    ("-Dmapreduce.framework.name=local", "-Dfs.defaultFS=file:///", "-Dfs.local.block.size=1024"),
)
SPARK = Engine(
    "spark",
    (
        "--master=local-cluster[2,1,1024]",
        "--conf=spark.ui.enabled=false",
        "--conf=spark.task.maxFailures=2",
    ),
)
OLDEST_SPARK = replace(SPARK, release="3.5")
SPARK_ON_YARN = Engine(
    "spark",
    (
        "--master=yarn",
        "--executor-memory=600m",
        "--conf=spark.ui.enabled=false",
        "--conf=spark.yarn.maxAppAttempts=1",
    ),
    store="hdfs",
)
S3_JARS = os.environ["CLUSTER_TOOLS"] + "/s3/*"
HADOOP_ON_S3 = Engine("hadoop", ("-Dmapreduce.framework.name=local",), store="s3a")
SPARK_ON_S3 = Engine(
    "spark",
    (
        *SPARK.options,
        f"--conf=spark.driver.extraClassPath={S3_JARS}",
        f"--conf=spark.executor.extraClassPath={S3_JARS}",
    ),
    store="s3a",
)
