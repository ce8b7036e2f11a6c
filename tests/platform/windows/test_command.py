"""The command under Wine, beside the same command on Linux."""

import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
LINUX = [ROOT / "build/tests/mrjoin"]


@pytest.fixture(params=["mrjoin.exe", "mrjoin_clang.exe"])
def windows(request):
    return ["wine", ROOT / "build/windows" / request.param]


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("left.csv").write_text("k,ü\n" + "".join(f"{n},é{n}\n" for n in range(100_000)))
    Path("right.csv").write_text("k,r\n" + "".join(f"{n},{n * n}\n" for n in range(0, 100_000, 3)))


def run(program, *args, **more):
    return subprocess.run(
        [*program, *args], stdout=subprocess.PIPE, check=True, timeout=60, **more
    ).stdout


def test_the_readme_gives_the_same_rows(windows):
    args = ["--on", "dept_no", "examples/data/employee.csv", "examples/data/dept.csv"]
    expected = run(LINUX, *args, cwd=ROOT)
    assert expected.count(b"\n") > 1
    assert run(windows, *(arg.replace("/", "\\") for arg in args), cwd=ROOT) == expected
    lines = run([ROOT / "build/tests/examples/first_join"], cwd=ROOT).splitlines()
    assert (
        run(["wine", ROOT / "build/windows/examples/first_join.exe"], cwd=ROOT).splitlines()
        == lines
    )


def test_arguments_are_utf8_and_standard_streams_binary(windows):
    Path("東京.csv").write_text("ж,r\n1,x\n")
    rows = 'ж,l\r\n1,"a\r\n\x1a\nb"\r\n1,c\r\n'.encode()
    expected = 'ж,l,r\n1,"a\r\n\x1a\nb",x\n1,c,x\n'.encode()
    assert run(windows, "--on", "ж", "-", "東*.csv", input=rows) == expected
    Path("in").write_bytes(rows)
    with Path("in").open("rb") as given, Path("out").open("wb") as out:
        subprocess.run(
            [*windows, "--on", "ж", "-", "東京.csv"], stdin=given, stdout=out, check=True
        )
    assert Path("out").read_bytes() == expected


@pytest.mark.parametrize("name", ["t.parquet", "t.lookup"])
def test_files_move_between_systems(windows, name):
    if name == "t.lookup":
        write = ["--on", "k", "--make-lookup", name, "right.csv"]
    else:
        write = ["--on", "k", "right.csv", "left.csv", "-o", name, "--compress", "gzip"]
    read = ["--on", "k", "--order", "left", "left.csv", name]
    results = set()
    for writer, reader in [(LINUX, LINUX), (LINUX, windows), (windows, LINUX)]:
        run(writer, *write)
        results.add(run(reader, *read))
    assert [rows.count(b"\n") for rows in results] == [33_335]


def start_runaway_join(windows, *output):
    """Returns once it has spilled, and has begun an output that it will not finish."""
    Path("work").mkdir()
    Path("hot.csv").write_text("k,v\n" + "".join(f"1,{n}\n" for n in range(200_000)))
    limits = ["--memory", "1M", "--temp-dir", "work", "--strategy", "reduce-side"]
    process = subprocess.Popen(
        [*windows, "--on", "k", "hot.csv", "hot.csv", *limits, *output],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    deadline = time.monotonic() + 60
    while len(list(Path("work").iterdir())) < 2:
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.01)
    return process


def becomes_empty(folder):
    deadline = time.monotonic() + 10
    while any(folder.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return not any(folder.iterdir())


def test_a_killed_process_leaves_no_spill_file_and_no_output(windows):
    process = start_runaway_join(windows, "-o", "work/out.csv")
    process.kill()
    process.wait()
    assert becomes_empty(Path("work"))


def test_ctrl_c_leaves_nothing(windows):
    process = start_runaway_join(windows, "--output-dir", "work/out")
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=20) != 0
    assert not any(Path("work").iterdir())


def test_clusters_are_refused(windows):
    args = ["--runner", "spark", "--on", "k", "left.csv", "right.csv", "--output-dir", "out"]
    result = subprocess.run([*windows, *args], capture_output=True, check=False)
    assert result.returncode == 2
    assert b"need Linux" in result.stderr
