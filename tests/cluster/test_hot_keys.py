"""A hot key is shared among reducers, and the rows and counts stay those of a local run."""

import random

from clusters import HADOOP_IN_ONE_JVM, SPARK, YARN
from comparing import PIPELINES, cases, compare, compare_tables, on, parts_of


def skewed(seed, hot_keys, rows=6000):
    """The hot keys have half of the rows together. Each of a, b and c has two more."""
    pick = random.Random(seed)
    keys = [
        pick.choice(hot_keys) if pick.random() < 0.5 else pick.randrange(4000) for _ in range(rows)
    ]
    lines = (f"{key},{pick.randrange(1000)},{'.' * 20}\n" for key in [*keys, *"abcabc", ""])
    return "k,v,padding\n" + "".join(lines)


def spread_join(engine, folder, *options):
    options = ("--strategy=reduce-side", "--reducers=4", *options)
    return compare_tables(engine, folder, "left", "right", *options)


@on(HADOOP_IN_ONE_JVM, slow=[SPARK])
@cases("kind", "full", "left-semi", slow=["inner", "left", "right", "left-anti"])
def test_keys_that_are_hot_on_either_side_with_and_without_partners(engine, tmp_path, kind):
    (tmp_path / "left").write_text(skewed(1, ["a", "only left"]))
    (tmp_path / "right").write_text(skewed(2, ["b", "only right"]))
    report, _ = spread_join(engine, tmp_path, f"--how={kind}")
    assert report["counters"]["hot_keys"] == 4
    assert report["shuffled_records"] == report["left"]["rows"] + report["right"]["rows"]
    assert report["left"]["matched"] > 0 < report["right"]["matched"]


@on(HADOOP_IN_ONE_JVM, slow=[YARN, SPARK])
@cases("options", "--how=left", "--how=left --asof=v", slow=["--keep=first", "--between=v,v,v"])
def test_the_reducers_get_about_equal_shares(engine, tmp_path, options):
    (tmp_path / "left").write_text(skewed(1, ["a"]))
    (tmp_path / "right").write_text(skewed(2, range(4000), rows=3000))
    report, parts = spread_join(engine, tmp_path, *options.split())
    assert report["counters"]["hot_keys"] == 1
    sizes = sorted(len(part) for part in parts)
    assert "between" in options or sizes[-1] < 1.3 * sizes[0]


@on(HADOOP_IN_ONE_JVM, slow=[SPARK])
def test_under_a_predicate_only_the_side_whose_unmatched_rows_count_is_spread(engine, tmp_path):
    (tmp_path / "left").write_text(skewed(1, ["a"]))
    (tmp_path / "right").write_text(skewed(2, ["b"]))
    command = [PIPELINES, "--reducers=4", "predicate", tmp_path / "left", tmp_path / "right"]
    local, remote, _ = compare(engine, tmp_path, lambda out: [*command, out])
    matched, are_right_matches_known = local.stdout.split()[-5:-3]
    assert are_right_matches_known == "1"
    assert remote.stdout.split()[:2] == [matched, "0"]
    assert len(parts_of(tmp_path / "out put")) == 4
