"""The commands and settings of docs/runbook.md, as they stand there, and a cache that is set up by them."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.bucket import S3Server
from bench.harness import ROOT, Failure
from bench.servers import Server, free_port, nginx_with

EXAMPLE_REPO = "studio-games/kart"
# Between the cache and the bucket, it counts what the origin sends.
COUNTER = "server {{ listen 127.0.0.1:{port}; access_log origin.log counted; location / {{ proxy_pass {url}; }} }}"


def blocks(language: str) -> dict[str, str]:
    """The code in that language under each heading."""
    _, *parts = re.split(r"^## (.*)\n", (ROOT / "docs/runbook.md").read_text(), flags=re.MULTILINE)
    pattern = re.compile(f"```{language}\n(.*?)```", re.DOTALL)
    found = {title: pattern.findall(text) for title, text in zip(parts[::2], parts[1::2])}
    return {title: "".join(code) for title, code in found.items() if code}


def adapted(text: str, replacements: dict[str, str]) -> str:
    for example, actual in replacements.items():
        if example not in text:
            raise Failure(f"the runbook no longer says '{example}'")
        text = text.replace(example, actual)
    return text


@dataclass(frozen=True)
class Cache:
    front: Server
    origin: Server


@contextlib.contextmanager
def cache_before(s3: S3Server, repo: str, scratch: Path) -> Iterator[Cache]:
    """Applies the bucket policy too. `repo` is s3://bucket/prefix."""
    path = repo.removeprefix("s3://")
    policy = adapted(blocks("json")["Bucket policy"], {EXAMPLE_REPO: path})
    s3.request("PUT", f"{path.split('/')[0]}?policy=", policy.encode())
    cache = Cache(Server(free_port(), scratch / "requests.log"), Server(free_port(), scratch / "origin.log"))
    local = {"https://s3.eu-west-1.amazonaws.com/": cache.origin.url, EXAMPLE_REPO: path}
    local |= {"listen 80;": f"listen 127.0.0.1:{cache.front.port};", "/var/cache/nginx/sprout": "cache"}
    local |= {"resolver 127.0.0.53;": ""}
    settings = adapted(blocks("nginx")["nginx as a cache"], local)
    with nginx_with(settings + COUNTER.format(port=cache.origin.port, url=s3.url), cache.front):
        yield cache
