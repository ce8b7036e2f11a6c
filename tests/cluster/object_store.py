"""MinIO on loopback, as the default file system of S3A with its magic committer."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clusters import daemon, wait_for_line, write_sites

ADDRESS = "127.0.0.1:9100"
USER, PASSWORD = "made-up-user", "made-up-password"


@contextmanager
def minio(folder: Path) -> Iterator[None]:
    """Makes the folder one of Hadoop's configuration."""
    settings: dict[str, object] = {
        "endpoint": f"http://{ADDRESS}",
        "endpoint.region": "us-east-1",
        "path.style.access": "true",
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "access.key": USER,
        "secret.key": PASSWORD,
        "committer.name": "magic",
        "buffer.dir": folder / "buffers",
    }
    core = {f"fs.s3a.{name}": value for name, value in settings.items()}
    write_sites(folder, {"core": {"fs.defaultFS": "s3a://bucket", **core}})
    (folder / "data/bucket").mkdir(parents=True)
    variables = [f"MINIO_ROOT_USER={USER}", f"MINIO_ROOT_PASSWORD={PASSWORD}", f"HOME={folder}"]
    variables += ["MINIO_UPDATE=off", "MINIO_CALLHOME_ENABLE=off", "MINIO_BROWSER=off"]
    server = [f"{os.environ['CLUSTER_TOOLS']}/minio/bin/minio", "server", "--address", ADDRESS]
    with daemon(folder / "log", "env", *variables, *server, folder / "data"):
        wait_for_line(folder / "log", "API:")
        yield
