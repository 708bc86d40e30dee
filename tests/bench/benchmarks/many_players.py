"""200 clients update OpenTTD's data through the manual's nginx cache: what the bucket behind it sends."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from bench import manual
from bench.benchmarks.updates import Pair, equals, exported, own_files
from bench.bucket import find_server, s3_server
from bench.harness import Bench, call, progress, sprout, sprout_ops, wait_until
from bench.updating import traffic_of

OPENTTD = Pair("openttd-data", ("bullseye", "1.10.3-1"), ("bookworm", "13.0-2"))
AT_ONCE = 50


def prepare() -> None:
    find_server()
    OPENTTD.builds()


def run(bench: Bench) -> None:
    s3 = bench.scope().enter_context(s3_server(find_server(), bench.folder()))
    bench.scope().enter_context(mock.patch.dict(os.environ, s3.environment()))
    repo = f"s3://{s3.new_bucket()}/game"
    cache = bench.scope().enter_context(manual.cache_before(s3, repo, bench.folder()))
    home = bench.folder()
    sprout_ops("keygen", home / "key")
    (home / "lean.toml").write_text('name = "OpenTTD"\nboot_budget = "7MB"\n')
    old, new = (own_files(bench, build) for build in OPENTTD.builds())

    def publish(build: Path, version: str) -> int:
        options = ["--version", version, "--key", str(home / "key"), "--config", str(home / "lean.toml"), "--json"]
        return int(json.loads(sprout_ops("publish", build, "--repo", repo, *options))["bytes_written"])

    def update(install: Path) -> str:
        return str(json.loads(sprout("update", install, "--all", "--json"))["version"])

    publish(old, "1")
    # Three in four have all of the game and take deltas. The others have only the boot set, and take whole chunks.
    sprout("install", cache.front.url, home / "complete", "--trust", home / "key.pub", "--all")
    sprout("install", cache.front.url, home / "begun", "--trust", home / "key.pub")
    clients = [home / str(number) for number in range(20 if bench.short else 200)]
    for number, client in enumerate(clients):
        call("cp", "-a", home / ("complete" if number % 4 else "begun"), client)
    new_packs = publish(new, "2")
    channel = ["curl", "--silent", "--noproxy", "*", f"{cache.front.url}channels/live"]
    wait_until(lambda: '"version":"2"' in call(*channel), "the cached channel to expire", pause=1)

    progress(f"updating {len(clients)} clients")
    versions: list[str] = []
    asked = len(cache.origin.replies())
    with ThreadPoolExecutor(AT_ONCE) as pool:
        front = traffic_of(cache.front, lambda: versions.extend(pool.map(update, clients)))
    origin = cache.origin.replies()[asked:]
    bench.check("every client has the new release", set(versions) == {"2"})
    bench.check("both kinds equal the build", all(equals(new, exported(bench, client)) for client in clients[:2]))
    bench.figure("new packs", new_packs / 1e6, "MB")
    bench.figure("the cache sent", front.size / 1e6, "MB")
    bench.figure("in requests", front.requests, "")
    bench.figure("the bucket sent", sum(origin) / 1e6, "MB")
    bench.figure("in requests", len(origin), "")
    bench.figure("the bucket's bytes, as a multiple of the new packs", sum(origin) / new_packs, "", at_most=1.2)
    bench.figure("a check of the channel", traffic_of(cache.front, lambda: update(clients[0])).size, "bytes")
