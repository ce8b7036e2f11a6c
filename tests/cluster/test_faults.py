"""What goes wrong on a cluster is survived, or reported with nothing left behind."""

import os
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from clusters import (
    HADOOP_IN_ONE_JVM,
    OLDEST_SPARK,
    SPARK,
    SPARK_ON_S3,
    SPARK_ON_YARN,
    YARN,
    wait_until,
)
from comparing import (
    MRJOIN,
    PIPELINES,
    cases,
    compare,
    compare_tables,
    count_rows,
    is_running,
    log_of,
    on,
    snappy,
    table,
)


@on(YARN, SPARK, slow=[OLDEST_SPARK])
def test_a_killed_attempt_is_retried_and_counted_once(engine, tmp_path):
    (tmp_path / "left").write_bytes(table(1500, 400, 1, last=b"1,die,\n"))
    (tmp_path / "right").write_bytes(table(100, 400, 2))
    # Neither may get in the way of the run's own files.
    options = ("-files", tmp_path / "right", "-Dmapreduce.output.textoutputformat.separator=;")
    log = count_rows(engine, tmp_path, *(options if engine is YARN else ()))
    assert "a task ended with status 137" in log
    if engine is YARN:
        assert "Launched map tasks=4" in log
        assert "mapped=1601" in log


@on(SPARK_ON_S3)
def test_an_object_store_shows_no_rows_of_a_killed_attempt(engine, tmp_path):
    (tmp_path / "left").write_bytes(table(900, 9, 1, last=b"1\xfe,die,\n"))
    (tmp_path / "right").write_bytes(table(90, 9, 2))
    command = [PIPELINES, "lookups", tmp_path / "left", tmp_path / "right"]
    compare(engine, tmp_path, lambda out: [*command, out], options=["--conf=spark.log.level=INFO"])
    log = log_of(tmp_path).read_text()
    assert "a task ended with status 137" in log
    assert "Using committer magic" in log


# test_hosts.py has Spark's, which starts such an attempt only on another host.
@on(slow=[YARN])
@pytest.mark.parametrize(("phase", "row"), [("map", b"1,hang,\n"), ("reduce", b"hang,1,\n")])
def test_a_speculative_attempt_overtakes_one_that_hangs(engine, tmp_path, phase, row):
    (tmp_path / "left").write_bytes(table(1500, 400, 1, last=row))
    (tmp_path / "right").write_bytes(table(100, 400, 2))
    assert f"Killed {phase} tasks=1" in count_rows(engine, tmp_path)
    assert not is_running("mrjoin-task")


@on(slow=[YARN])
def test_a_task_that_hangs_times_out(engine, tmp_path):
    (tmp_path / "left").write_bytes(table(10, 9, 1, last=b"1,hang,\n"))
    (tmp_path / "right").write_bytes(table(10, 9, 2))
    options = ("-Dmapreduce.task.timeout=8000", "-Dmapreduce.task.timeout.check-interval-ms=500")
    log = count_rows(engine, tmp_path, *options, "-Dmapreduce.map.speculative=false")
    assert "taskTimedOut: true" in log


@on(slow=[YARN])
def test_a_reducer_that_has_all_its_input_is_not_shown_as_done(engine, tmp_path):
    (tmp_path / "left").write_bytes(table(1500, 400, 1, last=b"hang,1,\n"))
    (tmp_path / "right").write_bytes(table(100, 400, 2))
    options = (
        "task.timeout=8000",
        "task.timeout.check-interval-ms=500",
        "reduce.speculative=false",
    )
    log = count_rows(engine, tmp_path, *(f"-Dmapreduce.{each}" for each in options))
    hung = re.search(r"attempt_\w+_r_\d+_0(?=, Status : FAILED)", log)[0]
    logs = Path(os.environ["HADOOP_CONF_DIR"]).glob("logs/*/*/syslog")
    shown = re.findall(rf"{hung} is : ([\d.]+)", "".join(path.read_text() for path in logs))
    # The shuffle and the sort are the first two thirds.
    assert 0.66 < max(map(float, shown)) < 0.99


@on(HADOOP_IN_ONE_JVM, slow=[YARN])
def test_many_names_of_counters_and_another_committer(engine, tmp_path):
    rows = (b"%d,count,%s\n" % (key, b"." * 1000) for key in range(200))
    (tmp_path / "left").write_bytes(b"k,v,padding\n" + b"".join(rows))
    (tmp_path / "right").write_bytes(table(10, 9, 2))
    # The one for Azure's and Google's object stores.
    factory = "org.apache.hadoop.mapreduce.lib.output.committer.manifest.ManifestCommitterFactory"
    log = count_rows(engine, tmp_path, f"-Dmapreduce.outputcommitter.factory.class={factory}")
    assert 30 <= len(set(re.findall(r"\tkey (\d+)=", log))) <= 40
    assert engine is YARN or "ManifestCommitter" in log


@on(slow=[YARN])
def test_a_container_has_room_for_the_program(engine, tmp_path):
    (tmp_path / "both").write_bytes(table(10, 9, 1))
    options = ("--strategy=reduce-side", "--memory=900M")
    engine = replace(engine, options=("-Dmapreduce.map.java.opts=-Dno.heap.is.set",))
    compare_tables(engine, tmp_path, "both", "both", *options)
    log = log_of(tmp_path).read_text()
    taken, spent = (
        int(re.search(rf"{words} all map tasks[^=]*=(\d+)", log)[1])
        for words in ("megabyte-milliseconds taken by", "time spent by")
    )
    assert taken / spent >= 900 + 512


@on(slow=[SPARK_ON_YARN])
def test_an_executor_has_room_for_the_program(engine, tmp_path):
    (tmp_path / "both").write_bytes(table(10, 9, 1))
    engine = replace(engine, options=(*engine.options, "--conf=spark.log.level=INFO"))
    compare_tables(engine, tmp_path, "both", "both", "--strategy=reduce-side", "--memory=500M")
    overhead = re.search(r"memoryOverhead, amount: (\d+)", log_of(tmp_path).read_text())
    assert int(overhead[1]) >= 500 + 384  # the least that Spark itself takes


@on(HADOOP_IN_ONE_JVM, slow=[YARN, SPARK])
def test_a_failure_in_java_brings_back_its_message_and_the_log(engine, tmp_path):
    (tmp_path / "left").mkdir()
    (tmp_path / "left/a").write_bytes(table(10, 9, 1))
    (tmp_path / "left/b.deflate").write_bytes(b"not packed at all")
    engine.upload(tmp_path)
    failed = engine.run([PIPELINES, "count", *[tmp_path / "left"] * 2, tmp_path / "o"], check=False)
    assert failed.returncode == 1
    log, _, last = failed.stderr.rpartition("cluster_pipelines: ")
    assert "b.deflate: java.io.IOException: incorrect header check" in log
    assert "failed" in last
    assert engine is HADOOP_IN_ONE_JVM or "incorrect header check" in last


@on(HADOOP_IN_ONE_JVM, slow=[YARN, SPARK])
def test_a_failure_brings_back_its_message(engine, tmp_path):
    (tmp_path / "left").write_bytes(table(10, 9, 1, last=b"1,throw,\n"))
    (tmp_path / "right").write_bytes(table(10, 9, 2))
    engine.upload(tmp_path)
    command = [PIPELINES, "count", tmp_path / "left", tmp_path / "right", tmp_path / "out"]
    failed = engine.run(command, check=False)
    engine.download(tmp_path)
    assert failed.returncode == 1
    assert failed.stderr.endswith("cluster_pipelines: the mapper was told to throw\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["left", "right"]


def refusal(engine, folder, *command):
    """The message of a run that must fail and leave nothing."""
    before = sorted(folder.iterdir())
    engine.upload(folder)
    failed = engine.run([*command, folder / "out"], check=False)
    engine.download(folder)
    assert failed.returncode == 1
    assert sorted(folder.iterdir()) == before
    return failed.stderr.splitlines()[-1]


@on(HADOOP_IN_ONE_JVM)
@cases(
    "loss",
    ("count", "-1 map 1", "left: the engine gave 0 results for the split at byte 40000"),
    ("count", "-1 reduce 1", "0 results for reducer 1"),
    slow=[
        ("count", "-1 map 0", "left: the engine gave 0 results for the split at byte 0"),
        ("count", "-1 map 4", "right: the engine gave 0 results"),
        ("count", "-1 reduce 0", "0 results for reducer 0"),
        ("ranges", "-1 map 3", "left: the engine gave 0 results for the split at byte 120000"),
        ("ranges", "-3 map 1", "/pass-0/part-m-"),
    ],
)
def test_a_lost_task_is_an_error(engine, tmp_path, monkeypatch, loss):
    pipeline, pattern, words = loss
    # Four splits, whose stored pages are larger than a split.
    (tmp_path / "left").write_bytes(b"k,v\n" + b"1,\n" * 45_000)
    (tmp_path / "right").write_bytes(table(10, 9, 2))
    monkeypatch.setenv("LOST", pattern)
    command = (PIPELINES, pipeline, tmp_path / "left", tmp_path / "right")
    assert words in refusal(engine, tmp_path, *command)


@on(HADOOP_IN_ONE_JVM)
@cases("length", -1, slow=[2, 6])
def test_a_cut_file_that_the_engine_unpacks_is_an_error(engine, tmp_path, length):
    (tmp_path / "left.snappy").write_bytes(
        snappy(table(99, 9, 1)) + snappy(b"1,a,\n" * 99)[:length]
    )
    (tmp_path / "right").write_bytes(table(10, 9, 2))
    command = [PIPELINES, "count", tmp_path / "left.snappy", tmp_path / "right", tmp_path / "out"]
    failed = engine.run(command, check=False)
    assert "left.snappy: java.io.IOException: it is cut short" in failed.stderr
    assert not (tmp_path / "out").exists()


@on(SPARK)
def test_a_changed_byte_in_the_shuffle_is_an_error(engine, tmp_path, tmp_path_factory, monkeypatch):
    (tmp_path / "both").write_bytes(table(900, 400, 1))
    disk = tmp_path_factory.mktemp("disk")
    monkeypatch.setenv("HELD", "reduce 0")
    monkeypatch.setenv("GATE", str(disk / "gate"))

    def damage():
        wait_until((disk / "gate").exists)
        for path in disk.glob("blockmgr*/*/shuffle*.data"):
            path.write_bytes(b"plaim".join(path.read_bytes().rsplit(b"plain", 1)))
        (disk / "gate").unlink()

    options = (
        "--master=local[1]",
        "--conf=spark.ui.enabled=false",
        f"--conf=spark.local.dir={disk}",
    )
    with ThreadPoolExecutor() as pool:
        pool.submit(damage)
        command = (PIPELINES, "count", tmp_path / "both", tmp_path / "both")
        message = refusal(replace(engine, options=options), tmp_path, *command)
    assert "a page was damaged in the shuffle" in message


@on(slow=[YARN])
def test_a_failure_that_hadoop_tolerates_is_an_error(engine, tmp_path):
    (tmp_path / "left").write_bytes(table(1500, 9, 1, last=b"1,throw,\n"))
    (tmp_path / "right").write_bytes(table(10, 9, 2))
    tolerant = "--engine-option=-Dmapreduce.map.failures.maxpercent=50"
    command = (PIPELINES, tolerant, "count", tmp_path / "left", tmp_path / "right")
    message = refusal(engine, tmp_path, *command)
    assert "the mapper was told to throw" in message
    assert "left: the engine gave 0 results for the split" in message


@on(slow=[YARN, SPARK, OLDEST_SPARK])
@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_ends_the_job_and_leaves_nothing(engine, tmp_path, monkeypatch, how):
    monkeypatch.setenv("HADOOP_ROOT_LOGGER", "WARN,console")
    (tmp_path / "both").write_bytes(table(200_000, 300_000, 1))
    engine.upload(tmp_path)
    command = [MRJOIN, *engine.flags, "--on=k", "--split-size=10000", "--strategy=reduce-side"]
    temporary = tmp_path.with_name(tmp_path.name + "-temporary")
    temporary.mkdir()
    command += ["--temp-dir", temporary, "--output-dir", tmp_path / "out", *[tmp_path / "both"] * 2]
    with subprocess.Popen(
        command,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        # A shell starts its background jobs with SIGINT ignored, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not is_running("mrjoin-task"):
            assert process.poll() is None
            time.sleep(0.02)
        # A terminal sends Ctrl-C to the JVM too.
        (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
    assert process.returncode == -how
    deadline = time.monotonic() + 30
    while is_running("mrjoin-task|mrjoin.jar|MRAppMaster|YarnChild|ExecutorBackend"):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    engine.download(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["both"]
    assert not list(temporary.iterdir())


@on(HADOOP_IN_ONE_JVM)
def test_what_cannot_run_is_refused_and_a_dry_run_only_prints(engine, tmp_path):
    (tmp_path / "both").write_bytes(table(10, 9, 1))
    both, output = tmp_path / "both", f"--output-dir={tmp_path / 'out'}"
    for arguments, words in (
        ([both, both], "standard output"),
        ([output, "-", both], "cannot read a pipe"),
        ([output, "--how=full", "--strategy=map-side", both, both], "cannot cache"),
        ([output, "--rejects=file:///more.csv", both, both], "give it a local path"),
        ([output, "--strategy=merge", both, both], "cannot merge"),
        ([output, "--keep=last", "--how=full", "--strategy=map-side", both, both], "cannot cache"),
    ):
        refused = engine.run([MRJOIN, "--on=k", *arguments], check=False)
        assert refused.returncode == 2
        assert words in refused.stderr
    onto_input = engine.run([MRJOIN, "--on=k", f"--report={both}", output, both, both], check=False)
    assert "it is the input" in onto_input.stderr
    queue = "--engine-option=-Dmapreduce.job.queuename=night shift"
    printed = engine.run([MRJOIN, "--on=k", "--dry-run", queue, output, both, both]).stdout
    command, *jobs = printed.splitlines()
    assert "hadoop jar" in command
    assert command.endswith("queuename=night shift'")
    assert jobs == [
        "# job 1, on this machine: 1 map task, 0 reducers",
        "# job 2: 1 map task, 0 reducers",
    ]
    assert "spark-submit" in SPARK.run([MRJOIN, "--on=k", "--dry-run", output, both, both]).stdout
    assert [path.name for path in tmp_path.iterdir()] == ["both"]
