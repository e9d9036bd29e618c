"""Reads and writes a lake as other programs do. Python in lake.go puts a test's code after this."""

import sys
from datetime import date, datetime, timedelta
from decimal import Decimal
from urllib.parse import parse_qs, urlparse

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.fs
import pyarrow.parquet as pq

url = urlparse(sys.argv[1])
if url.scheme == "s3":
    endpoint, region = parse_qs(url.query)["endpoint"][0], "us-east-1"
    root = url.hostname + url.path
    uri = "s3://" + root
    fs = pyarrow.fs.S3FileSystem(access_key=url.username, secret_key=url.password, endpoint_override=endpoint, region=region)
    options = {"s3.endpoint": endpoint, "s3.region": region, "s3.access-key-id": url.username, "s3.secret-access-key": url.password}
else:
    root, uri, fs, options = url.path, "file://" + url.path, pyarrow.fs.LocalFileSystem(), {}


def write(key, columns, **settings):
    if url.scheme != "s3":
        fs.create_dir(f"{root}/{key}".rpartition("/")[0])
    pq.write_table(pa.table(columns), f"{root}/{key}", filesystem=fs, **settings)


def parquet(key):
    return ds.dataset(f"{root}/{key}", filesystem=fs, partitioning="hive").to_table()


def iceberg(key):
    from pyiceberg.table import StaticTable

    return StaticTable.from_metadata(f"{uri}/{key}", options)


def catalog():
    from pyiceberg.catalog.memory import InMemoryCatalog

    made = InMemoryCatalog("test", warehouse=uri, **options)
    made.create_namespace("db")
    return made


def show(table):
    """Prints the rows in order, with | between their values."""
    for line in sorted("|".join(str(value) for value in row.values()) for row in table.to_pylist()):
        print(line)
