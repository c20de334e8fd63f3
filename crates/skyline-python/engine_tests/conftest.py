"""Tests that start processes of Spark and Dask on this machine. `.ci/run` runs the quick one, and `.ci/engines` all."""

import os
import sys
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import SparkSession

sys.path.append(str(Path(__file__).parents[1] / "tests"))


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """A cluster of two executors, each a process of its own, unless SPARK_MASTER names another."""
    home = Path(pyspark.__file__).parent
    scala = next(home.glob("jars/scala-library-*.jar")).stem.split("-")[-1].rpartition(".")[0]
    os.environ |= {
        "SPARK_HOME": str(home),
        "SPARK_SCALA_VERSION": scala,
        "SPARK_LOCAL_IP": "127.0.0.1",
        "PYSPARK_PYTHON": sys.executable,
    }
    settings = {
        "spark.master": os.environ.get("SPARK_MASTER", "local-cluster[2,1,1024]"),
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": str(tmp_path_factory.mktemp("spark")),
        "spark.executorEnv.PYTHONPATH": os.pathsep.join(sys.path),
        # Otherwise Spark would join the merges of so small a table into one task.
        "spark.sql.adaptive.coalescePartitions.enabled": "false",
        "spark.sql.shuffle.partitions": "3",
    }
    session = SparkSession.builder.config(map=settings).getOrCreate()
    yield session
    session.stop()
