"""Spark on two hosts, of which one dies or is slow."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from clusters import wait_until
from comparing import PIPELINES, count_rows, is_running, table
from hosts import STANDALONE, standalone_spark


@pytest.fixture
def hosts(tmp_path_factory, monkeypatch):
    monkeypatch.delenv("HADOOP_CONF_DIR", raising=False)
    with standalone_spark(tmp_path_factory.mktemp("hosts")) as running:
        yield running


class Held:
    """A run in which the first attempt of one task waits before it starts."""

    def __init__(self, folder, task, *settings):
        self.folder = folder
        self.notes = folder.with_name(folder.name + "-notes")
        self.notes.mkdir()
        settings += (f"executorEnv.HELD={task}", f"executorEnv.GATE={self.notes}/gate")
        settings += (
            "eventLog.enabled=true",
            f"eventLog.dir={self.notes}",
            "eventLog.compress=false",
        )
        options = tuple(f"--conf=spark.{each}" for each in settings)
        self.engine = replace(STANDALONE, options=STANDALONE.options + options)

    def kill_its_host(self, hosts):
        """Waits until the other reducer has committed what it made of both hosts' pages."""
        wait_until(lambda: list(self.folder.glob("out put/_temporary/0/task_*")))
        wait_until((self.notes / "gate").exists)
        hosts.kill((self.notes / "gate.passed").read_text())

    def succeeded_attempts(self):
        (log,) = self.notes.glob("eventlog*/events*")
        events = map(json.loads, log.read_text().splitlines())
        ended = (each for each in events if each["Event"] == "SparkListenerTaskEnd")
        return [each for each in ended if each["Task End Reason"]["Reason"] == "Success"]


def write_tables(folder, values=(b"plain",)):
    (folder / "left").write_bytes(table(5000, 400, 1, values))
    (folder / "right").write_bytes(table(2000, 400, 2))


def test_a_host_dies_in_the_middle_of_the_shuffle(hosts, tmp_path):
    write_tables(tmp_path)
    run = Held(tmp_path, "reduce 1")
    with ThreadPoolExecutor() as pool:
        killed = pool.submit(run.kill_its_host, hosts)
        count_rows(run.engine, tmp_path)
        killed.result()
    attempts = run.succeeded_attempts()
    assert len({each["Task Info"]["Host"] for each in attempts}) == 2
    assert any(each["Stage ID"] == 0 and each["Stage Attempt ID"] > 0 for each in attempts)


@pytest.mark.slow
def test_a_map_task_that_writes_other_records_when_it_is_run_again_is_an_error(hosts, tmp_path):
    write_tables(tmp_path, (b"plain", b"vary"))
    (tmp_path / "right").write_bytes((tmp_path / "left").read_bytes())
    run = Held(tmp_path, "reduce 1")
    command = [PIPELINES, "count", tmp_path / "left", tmp_path / "right", tmp_path / "out put"]
    with ThreadPoolExecutor() as pool:
        pool.submit(run.kill_its_host, hosts)
        failed = run.engine.run(command, check=False)
    assert "a map task was run again and wrote other records" in failed.stderr
    assert not (tmp_path / "out put").exists()


@pytest.mark.slow
@pytest.mark.usefixtures("hosts")
@pytest.mark.parametrize("task", ["map 2", "reduce 1"])
def test_a_speculative_attempt_on_the_other_host_overtakes_a_slow_one(tmp_path, task):
    write_tables(tmp_path)
    run = Held(tmp_path, task, "speculation=true", "speculation.quantile=0.5")
    count_rows(run.engine, tmp_path)
    assert any(each["Task Info"]["Speculative"] for each in run.succeeded_attempts())
    assert not is_running("mrjoin-task")
