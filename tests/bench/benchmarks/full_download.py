"""What a whole game downloads at the default effort, counted at the server with headers, beside Longtail and casync."""

from pathlib import Path

from bench import inputs
from bench.harness import Bench, call, need, size_of
from bench.servers import nginx
from bench.updating import Studio, traffic_of


def prepare() -> None:
    need("casync")
    inputs.prepare()


def peer_sizes(bench: Bench, build: Path) -> dict[str, int]:
    """A peer's player fetches every file of its store, and the index. Its headers are not counted."""
    stores = {"casync": bench.folder()}
    call("casync", "make", stores["casync"] / "game.caidx", build)
    if longtail := bench.options.longtail:
        store = stores["Longtail"] = bench.folder()
        call(longtail, "upsync", "--storage-uri", store, "--source-path", build, "--target-path", store / "game.lvi")
    return {name: size_of(store) for name, store in stores.items()}


def measure(bench: Bench, name: str) -> None:
    build, _ = inputs.MAKERS[name](bench)
    sizes = peer_sizes(bench, build)
    for peer, size in sizes.items():
        bench.figure(f"{name}: {peer}", size / 1e6, "MB")
    game = Studio(bench).publish(build, "1")
    with nginx(game.repo, bench.folder()) as server:
        size = traffic_of(server, lambda: game.install(bench, server.url, "--all")).size
    bench.figure(f"{name}: Sprout", size / 1e6, "MB")
    bench.figure(f"{name}: Sprout, as a share of the smallest peer", size / min(sizes.values()), "", at_most=1.02)


def run(bench: Bench) -> None:
    for name in bench.options.inputs:
        with bench.scope():
            measure(bench, name)
