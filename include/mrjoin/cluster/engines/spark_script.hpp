// The program that `spark-submit` runs. It serves one request after another, from two named pipes.
#pragma once

#include <string_view>

namespace mrjoin::detail {

inline constexpr std::string_view spark_script = R"python(
import contextlib
import itertools
import os
import re
import struct
import subprocess
import sys
from collections.abc import Iterable, Iterator
from typing import IO, Any
from urllib.parse import unquote

from pyspark import RDD, Accumulator, AccumulatorParam, SparkFiles, TaskContext
from pyspark.serializers import NoOpSerializer
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

Frame = tuple[bytes, bytes]
Parts = dict[int, tuple[str, list[bytes]]]  # The name and the notes of each partition.


def sized(data: bytes) -> bytes:
    return struct.pack(">i", len(data)) + data


def read_sized(stream: IO[bytes]) -> Iterator[bytes]:
    while len(length := stream.read(4)) == 4:
        yield stream.read(struct.unpack(">i", length)[0])


def run_task(command: list[str], chunks: Iterable[bytes], **settings: str) -> Iterator[Frame]:
    """Gives a task what Hadoop Streaming would. It reads all its input before it writes."""
    context: Any = TaskContext.get()
    folder = SparkFiles.getRootDirectory()
    environment = os.environ | settings
    environment["TMPDIR"] = folder
    environment["mapreduce_task_partition"] = str(context.partitionId())
    environment["mapreduce_task_attempt_id"] = f"attempt_{context.attemptNumber()}"
    pipe = subprocess.PIPE
    task: Any = subprocess.Popen(command, cwd=folder, env=environment, stdin=pipe, stdout=pipe)
    try:
        with contextlib.suppress(BrokenPipeError):
            task.stdin.writelines(chunks)
            task.stdin.close()
        strings = read_sized(task.stdout)
        for key, value in zip(strings, strings, strict=False):
            if key == b"fail":
                raise RuntimeError(f"mrjoin failure {value.hex()}")
            yield key, value
        if task.wait() != 0:
            raise RuntimeError(f"the mrjoin task ended with status {task.returncode}")
    finally:
        task.kill()
        task.wait()


def run_mapper(command: list[str], lines: Iterable[bytes]) -> Iterator[Frame]:
    lines = iter(lines)
    if (first := next(lines, None)) is None:
        return
    start, uri, line = first.split(b" ", 2)
    blocks = iter(lambda: list(itertools.islice(lines, 1024)), [])
    yield from run_task(
        [*command, "map"],
        (b"\n".join([*block, b""]) for block in itertools.chain([[line]], blocks)),
        mapreduce_map_input_file=unquote(uri.decode()),
        mapreduce_map_input_start=start.decode(),
    )


def run_reducer(command: list[str], frames: Iterable[Frame]) -> Iterator[Frame]:
    return run_task([*command, "reduce"], (sized(key) + sized(value) for key, value in frames))


def hadoop_hash(key: bytes) -> int:
    return 31**4 + sum(digit * 31**place for place, digit in enumerate(reversed(key)))


def take_notes(parts: Accumulator, index: int, frames: Iterable[Frame]) -> Iterator[tuple[bytes]]:
    name, notes = "", []
    for key, value in frames:
        if key == b"part":
            name = value.decode()
        elif key == b"note":
            notes.append(value)
        else:
            yield (value[:-1],)  # The writer adds the line feed.
    parts.add({index: (name, notes)})


class LastWins(AccumulatorParam):  # type: ignore[misc]
    """A partition that is computed twice counts once."""

    def zero(self, value: Parts) -> Parts:
        return {}

    def addInPlace(self, value1: Parts, value2: Parts) -> Parts:  # noqa: N802
        value1.update(value2)
        return value1


class Server:
    def __init__(self) -> None:
        self.spark: Any = SparkSession.builder.getOrCreate()
        self.context = self.spark.sparkContext
        self.jvm = self.context._jvm
        self.shipped: set[str] = set()
        self.spark.conf.set("spark.sql.files.ignoreCorruptFiles", "false")
        self.spark.conf.set("spark.sql.files.ignoreMissingFiles", "false")
        self.spark.conf.set("spark.sql.files.maxRecordsPerFile", "0")
        self.spark.conf.unset("spark.sql.files.maxPartitionNum")

    def locate(self, name: str) -> tuple[Any, Any]:
        path = self.jvm.org.apache.hadoop.fs.Path(name)
        return path.getFileSystem(self.context._jsc.hadoopConfiguration()), path

    def create(self, name: str) -> None:
        files, path = self.locate(name)
        files.create(path).close()

    def rename(self, source: str, target: str) -> None:
        files, path = self.locate(source)
        if not files.rename(path, self.locate(target)[1]):
            raise OSError(f"cannot rename {source} to {target}")

    def listing(self, glob: str) -> Iterator[bytes]:
        files, path = self.locate(glob)
        matches = files.globStatus(path) or []
        yield b"found" if matches else b"missing"
        for match in matches:
            for entry in files.listStatus(match.getPath()) if match.isDirectory() else [match]:
                yield entry.getPath().toString().encode()
                yield b"directory" if entry.isDirectory() else b"%d" % entry.getLen()

    def read(self, name: str, offset: str, size: str) -> Iterator[bytes]:
        files, path = self.locate(name)
        with contextlib.closing(files.open(path)) as stream:
            stream.seek(int(offset))
            yield bytes(stream.readNBytes(int(size)))

    def remove(self, folder: str) -> Iterator[bytes]:
        files, path = self.locate(folder)
        files.delete(path, True)
        yield from ()

    def publish(self, folder: str, output: str) -> Iterator[bytes]:
        self.create(folder + "/_SUCCESS")
        self.rename(folder, output)
        yield from ()

    def move_into(self, folder: str, output: str) -> Iterator[bytes]:
        files, path = self.locate(folder)
        for name in (entry.getPath().getName() for entry in files.listStatus(path)):
            self.rename(f"{folder}/{name}", f"{output}/{name}")
        self.create(output + "/_SUCCESS")
        yield from ()

    def lines(self, globs: list[str], split_size: str) -> RDD:
        """A partition for each split. Its first line starts with the split's offset and file."""
        self.spark.conf.set("spark.sql.files.maxPartitionBytes", split_size)
        self.spark.conf.set("spark.sql.files.openCostInBytes", split_size)
        line = sql.col("value")
        first = sql.concat_ws(" ", sql.input_file_block_start(), sql.input_file_name(), line)
        is_first = sql.monotonically_increasing_id() % 2**33 == 0
        text = self.spark.read.text(globs, lineSep="\n")
        # As a string, a byte that is not UTF-8 would be lost; as a row, each would be pickled.
        rows = text.select(sql.when(is_first, first).otherwise(line).cast("binary"))._jdf
        binary = getattr(rows, "as")(self.jvm.org.apache.spark.sql.Encoders.BINARY())
        return RDD(binary.javaRDD(), self.context, NoOpSerializer())

    def run(self, folder: str, split_size: str, reducers: str, *lists: str) -> Iterator[bytes]:
        command, shipped, globs = (each.split("\0") for each in lists)
        for file in set(shipped) - self.shipped:
            self.context.addFile(file)
            self.shipped.add(file)
        frames = self.lines(globs, split_size).mapPartitions(lambda x: run_mapper(command, x))
        if int(reducers) > 0:
            frames = frames.partitionBy(int(reducers), hadoop_hash)
            frames = frames.mapPartitions(lambda x: run_reducer(command, x))
        parts = self.context.accumulator({}, LastWins())
        data = frames.mapPartitionsWithIndex(lambda i, x: take_notes(parts, i, x))
        table = self.spark.createDataFrame(data, "value binary")
        table.select(sql.col("value").cast("string")).write.text(folder, "none", "\n")
        self.name_parts(folder, {index: name for index, (name, _) in parts.value.items() if name})
        for _, notes in parts.value.values():
            yield from notes

    def name_parts(self, folder: str, names: dict[int, str]) -> None:
        files, path = self.locate(folder)
        for entry in files.listStatus(path):
            found = re.match(r"part-(\d+)-", entry.getPath().getName())
            if found and (name := names.pop(int(found[1]), None)):
                self.rename(entry.getPath().toString(), f"{folder}/{name}")
            else:
                files.delete(entry.getPath(), False)
        for name in names.values():  # Spark writes no file for a partition without rows.
            self.create(f"{folder}/{name}")

    def answer(self, request: list[str]) -> list[bytes]:
        try:
            return [b"done", *getattr(self, request[0])(*request[1:])]
        except Exception as error:
            if found := re.search(r"mrjoin failure ([0-9a-f]+)", str(error)):
                return [b"task failed", bytes.fromhex(found[1])]
            return [b"failed", str(error)[:2000].encode()]


def serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    """A message is a count, and then so many strings."""
    server = Server()
    strings = read_sized(requests)
    for count in strings:
        answer = server.answer([each.decode() for each in itertools.islice(strings, int(count))])
        answers.write(b"".join(map(sized, [b"%d" % len(answer), *answer])))
        answers.flush()
    server.spark.stop()


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as pipe_in, open(sys.argv[2], "wb") as pipe_out:  # noqa: PTH123
        serve(pipe_in, pipe_out)
)python";

}  // namespace mrjoin::detail
