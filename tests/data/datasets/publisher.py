"""Generated stand-ins for the publishers' files, and a loopback server for them."""

import contextlib
import dataclasses
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import numpy as np

from bearing_jax.data.datasets.catalogue import DATASETS
from bearing_jax.data.entry import Hints
from bearing_jax.data.sources import find_entries


def noise(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape or 300)


def place(path, contents):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)
    return path


def rows(path):
    return [dict(entry.columns) for entry in find_entries(path, Hints())]


def jnu_contents():
    """By file name. Each starts with a bare 0, and has exponents of three digits."""
    return {
        file.path: "\r\n".join(["0", "-4.1667e-005", *map("{:.5f}".format, noise(seed))]).encode()
        for seed, file in enumerate(DATASETS["jnu"].files)
    }


def republish(monkeypatch, name, contents, url):
    """Makes `contents` the dataset's published files, and `url` its publisher."""
    dataset = DATASETS[name]
    files = {
        file: dataclasses.replace(
            file,
            size=len(contents[file.path]),
            sha256=hashlib.sha256(contents[file.path]).hexdigest(),
        )
        for file in dataset.files
    }
    listings = tuple(
        dataclasses.replace(each, files=tuple(map(files.get, each.files)))
        for each in dataset.listings
    )
    monkeypatch.setitem(DATASETS, name, dataclasses.replace(dataset, listings=listings, url=url))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = unquote(self.path[1:])
        self.server.requested.append(name)
        if self.server.is_down:
            return
        if name not in self.server.contents:
            self.send_error(404)
            return
        body = self.server.contents[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:100] if name in self.server.cut_short else body)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def publishing(monkeypatch, name, contents):
    """A server of a copy of `contents`, which a test may then spoil."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.contents, server.requested = dict(contents), []
        server.cut_short, server.is_down = set(), False
        server.url = f"http://127.0.0.1:{server.server_port}"
        republish(monkeypatch, name, contents, server.url)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
