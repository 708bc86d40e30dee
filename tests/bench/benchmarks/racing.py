"""Six racing publishers, and publishers killed at random, beside gc: on a folder and on an S3 server."""

from bench import racing
from bench.bucket import find_server, s3_server
from bench.harness import BIN, Bench


def prepare() -> None:
    find_server()


def run(bench: Bench) -> None:
    rounds, kills = (3, 20) if bench.short else (10, 100)
    with s3_server(find_server(), bench.folder()) as server:
        for name, repo in (("folder", str(bench.folder() / "repo")), ("S3", f"s3://{server.new_bucket()}/game")):
            ops = racing.Ops([BIN / "sprout-ops"], repo, bench.folder(), server.environment(), 300_000)
            ops.run(*ops.publishing("first"))
            numbers = [number for each in range(rounds) for number in racing.race(ops, str(each))]
            expected = list(range(2, 2 + rounds * racing.PUBLISHERS))
            bench.check(f"{name}: {len(expected)} racing publishes each got the next number", numbers == expected)
            killed = racing.kill_at_random(ops, kills)
            bench.figure(f"{name}: of {kills} publishers, killed before their end", killed, "")
            bench.check(f"{name}: verify found no problem at any point", ops.run("verify")["ok"])
