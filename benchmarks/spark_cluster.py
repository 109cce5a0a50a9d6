"""A standalone Spark master with worker processes on loopback, and what Spark's event log says of a build."""

import json
import os
import signal
import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def cluster(folder: Path, workers: int) -> Iterator[tuple[str, list[subprocess.Popen]]]:
    """Yield the master's address and the workers, each of which has one core."""
    import pyspark

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, home = f"spark://127.0.0.1:{port}", Path(pyspark.__file__).parent
    environment = os.environ | {
        "SPARK_HOME": str(home),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "SPARK_MASTER_OPTS": "-Dspark.master.rest.enabled=false",
    }
    with ExitStack() as running:

        def start(role: str, *arguments: object) -> subprocess.Popen:
            command = [home / "bin/spark-class", f"org.apache.spark.deploy.{role}", "--webui-port", 0, *arguments]
            process = subprocess.Popen(
                list(map(str, command)), env=environment, stderr=subprocess.DEVNULL, start_new_session=True
            )
            running.callback(kill, process)
            return process

        start("master.Master", "--host", "127.0.0.1", "--port", port)
        size = "--cores", 1, "--memory", "2g"
        yield address, [start("worker.Worker", *size, "--work-dir", folder / str(n), address) for n in range(workers)]


def kill(process: subprocess.Popen) -> None:
    """As a power cut would: the worker and its executor, with no warning."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def logging_events(folder: Path) -> dict[str, str]:
    """Return the environment under which Spark writes its event log to `folder`."""
    (folder / "events").mkdir(parents=True)
    settings = {"enabled": "true", "dir": (folder / "events").as_uri(), "compress": "false", "rolling.enabled": "false"}
    lines = (f"spark.eventLog.{name} {value}\n" for name, value in settings.items())
    (folder / "spark-defaults.conf").write_text("".join(lines))
    return {"SPARK_CONF_DIR": str(folder)}


def finished_tasks(folder: Path) -> list[dict[str, Any]]:
    (log,) = (folder / "events").glob("[!.]*")
    with log.open() as lines:
        return [json.loads(line) for line in lines if line.startswith('{"Event":"SparkListenerTaskEnd"')]
