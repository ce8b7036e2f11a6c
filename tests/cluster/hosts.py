"""A standalone Spark master, and two workers with networks and processes of their own."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from clusters import Engine, call, daemon, wait_for_line, wait_until

NETWORK = "10.77.0"
MASTER = f"{NETWORK}.1"
WORKER_TIMEOUT = "SPARK_DAEMON_JAVA_OPTS=-Dspark.worker.timeout=8"
STANDALONE = Engine(
    "spark",
    (
        f"--master=spark://{MASTER}:7077",
        "--executor-memory=512m",
        f"--conf=spark.driver.host={MASTER}",
        f"--conf=spark.driver.bindAddress={MASTER}",
        "--conf=spark.ui.enabled=false",
        "--conf=spark.scheduler.minRegisteredResourcesRatio=1",
        "--conf=spark.cores.max=2",
        # A dead host sends no reset, so only these time-outs show that it is gone.
        "--conf=spark.network.timeout=10s",
        "--conf=spark.network.timeoutInterval=1s",
        "--conf=spark.executor.heartbeatInterval=1s",
        "--conf=spark.shuffle.io.maxRetries=0",
    ),
)


@dataclass
class Hosts:
    workers: dict[str, subprocess.Popen[bytes]]  # by $HOST_NUMBER

    def kill(self, number: str) -> None:
        """Ends the worker, its executor and its tasks, and with them its address."""
        self.workers[number].kill()


def start_worker(number: str, folder: Path, running: ExitStack) -> subprocess.Popen[bytes]:
    address, link, own = f"{NETWORK}.{number}", f"host{number}", folder / f"host{number}"
    own.mkdir()
    script = f"""
        until ip link show inner >/dev/null 2>&1; do sleep 0.05; done
        ip address add {address}/24 dev inner && ip link set inner up && ip link set lo up
        spark-class org.apache.spark.deploy.worker.Worker --cores 1 --memory 1g --work-dir work \\
            spark://{MASTER}:7077"""
    variables = [f"SPARK_LOCAL_{name}={address}" for name in ("IP", "HOSTNAME")]
    variables += [f"SPARK_LOCAL_DIRS={own}", f"HOST_NUMBER={number}", WORKER_TIMEOUT]
    unshare = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child", f"--wd={own}"]
    worker = running.enter_context(
        daemon(own / "log", "env", *variables, *unshare, "bash", "-c", script)
    )
    ours = os.readlink("/proc/self/ns/net")  # noqa: PTH115
    wait_until(lambda: os.readlink(f"/proc/{worker.pid}/ns/net") != ours)  # noqa: PTH115
    call("ip", "link", "add", link, "type", "veth", "peer", "inner", "netns", str(worker.pid))
    running.callback(call, "ip", "link", "delete", link, check=False)
    call("ip", "link", "set", link, "master", "switch", "up")
    return worker


@contextmanager
def standalone_spark(folder: Path) -> Iterator[Hosts]:
    with ExitStack() as running:
        call("ip", "link", "add", "switch", "type", "bridge")
        running.callback(call, "ip", "link", "delete", "switch")
        call("ip", "address", "add", f"{MASTER}/24", "dev", "switch")
        call("ip", "link", "set", "switch", "up")
        master = ["spark-class", "org.apache.spark.deploy.master.Master", "--host", MASTER]
        running.enter_context(daemon(folder / "master.log", "env", WORKER_TIMEOUT, *master))
        wait_for_line(folder / "master.log", "elected leader")
        hosts = Hosts({number: start_worker(number, folder, running) for number in "23"})
        wait_for_line(folder / "master.log", "Registering worker", 2)
        yield hosts
