"""The manual's commands, samples and settings, as they stand there, and a cache that is set up by them."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.bucket import S3Server
from bench.harness import ROOT, Failure
from bench.servers import Server, free_port, nginx_with

PAGES = {page.name: page for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md")))}
HEADING_OR_BLOCK = re.compile(
    r"^#+ (?P<heading>[^\n]+)"
    r"|(?:^<!-- not run: (?P<excuse>[^\n]+) -->\n)?^ *```(?P<language>[^\n]*)\n(?P<code>.*?)^ *```",
    re.MULTILINE | re.DOTALL,
)
EXAMPLE_REPO = "studio-games/kart"
# Between the cache and the bucket, it counts what the origin sends.
COUNTER = "server {{ listen 127.0.0.1:{port}; access_log origin.log counted; location / {{ proxy_pass {url}; }} }}"


@dataclass(frozen=True)
class Block:
    heading: str
    language: str
    code: str
    excuse: str | None  # why no test runs it, from a comment on the line before


def blocks(page: str) -> Iterator[Block]:
    heading = ""
    for found in HEADING_OR_BLOCK.finditer(PAGES[page].read_text()):
        if found["heading"]:
            heading = found["heading"]
        else:
            yield Block(heading, found["language"], found["code"], found["excuse"])


def samples(page: str, *languages: str, under: str | None = None) -> list[str]:
    """The code in these languages that is meant to be run, on the whole page or under one heading."""
    wanted = (block for block in blocks(page) if block.language in languages and not block.excuse)
    return [block.code for block in wanted if under in (None, block.heading)]


def adapted(text: str, replacements: dict[str, str]) -> str:
    for example, actual in replacements.items():
        if example not in text:
            raise Failure(f"the manual no longer says '{example}'")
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
    policy = adapted(samples("hosting.md", "json", under="A bucket")[0], {EXAMPLE_REPO: path})
    s3.request("PUT", f"{path.split('/')[0]}?policy=", policy.encode())
    cache = Cache(Server(free_port(), scratch / "requests.log"), Server(free_port(), scratch / "origin.log"))
    local = {"https://s3.eu-west-1.amazonaws.com/": cache.origin.url, EXAMPLE_REPO: path}
    local |= {"listen 80;": f"listen 127.0.0.1:{cache.front.port};", "/var/cache/nginx/sprout": "cache"}
    local |= {"resolver 127.0.0.53;": ""}
    settings = adapted(samples("hosting.md", "nginx", under="nginx as a cache")[0], local)
    with nginx_with(settings + COUNTER.format(port=cache.origin.port, url=s3.url), cache.front):
        yield cache
