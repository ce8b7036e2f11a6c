import os

import pytest

import clusters
from object_store import minio

pytest.register_assert_rewrite("comparing")

# The tests' JVMs live for seconds, in which optimising and verifying classes only cost.
QUICK_START = (
    "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -XX:-PrintWarnings"
)


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: more cases than CI has time for")
    os.environ["JDK_JAVA_OPTIONS"] = QUICK_START


@pytest.fixture(scope="session")
def hadoop(tmp_path_factory):
    with clusters.hadoop_daemons(tmp_path_factory.mktemp("hadoop"), QUICK_START):
        yield


@pytest.fixture(scope="session")
def s3_settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("s3")
    with minio(folder):
        yield folder


@pytest.fixture
def engine(request, monkeypatch, tmp_path_factory):
    if request.param.store == "s3a":
        monkeypatch.setenv("HADOOP_CONF_DIR", str(request.getfixturevalue("s3_settings")))
        monkeypatch.setenv("HADOOP_CLASSPATH", clusters.S3_JARS)
    elif request.param.runner == "hadoop" or request.param.store:
        request.getfixturevalue("hadoop")
    else:
        monkeypatch.delenv("HADOOP_CONF_DIR", raising=False)
    if request.param.release:
        home = f"{os.environ['CLUSTER_TOOLS']}/spark-{request.param.release}/pyspark"
        monkeypatch.setenv("SPARK_HOME", home)
        monkeypatch.setenv("PATH", f"{home}/bin", prepend=os.pathsep)
    monkeypatch.chdir(tmp_path_factory.mktemp("current"))
    return request.param
