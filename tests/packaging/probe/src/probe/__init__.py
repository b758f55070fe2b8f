"""A provider with a compiled dependency, which reports on the place that it runs in."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from urllib.error import URLError
from urllib.request import urlopen
from zoneinfo import ZoneInfo

import xxhash
from google.protobuf.internal import api_implementation
from probe_greeting import GREETING

import provisor as pv


class Probe(pv.Provider):
    """Reports on its surroundings."""


def digest(text: str) -> str:
    return xxhash.xxh64_hexdigest(text.encode())


def fetch(url: str) -> str:
    try:
        with urlopen(url) as response:
            return response.read().decode()
    except URLError as error:
        return str(error.reason)


class Report(pv.Resource[Probe]):
    """What the provider's process can do and see."""

    urls: list[str]
    facts: dict[str, str] = pv.computed()
    pages: list[str] = pv.computed()
    child_variables: set[str] = pv.computed()

    def create(self, ctx: pv.Context) -> None:
        os.chdir("/")  # The launcher's path is relative, and imports must outlive that.
        import sqlite3

        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            digest_from_child = pool.submit(digest, GREETING).result()
        self.facts = {
            "digest": digest(GREETING),
            "digest_from_child": digest_from_child,
            "sum": str(sqlite3.connect(":memory:").execute("SELECT 1 + 1").fetchone()[0]),
            "offset": str(datetime(2030, 1, 1, tzinfo=ZoneInfo("Asia/Tokyo")).utcoffset()),
            "protobuf": api_implementation.Type(),
            "uid": str(os.getuid()),
            "python": "{}.{}".format(*sys.version_info),
        }
        self.pages = [fetch(url) for url in self.urls]
        listing = [sys.executable, "-I", "-c", "import os; print(*os.environ)"]
        self.child_variables = set(subprocess.check_output(listing, text=True).split())

    def read(self, ctx: pv.Context) -> None:
        pass

    def delete(self, ctx: pv.Context) -> None:
        pass


app = pv.Plugin(Probe, [Report])
