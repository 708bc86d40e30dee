"""SuperTuxKart races from its first download, with the server switched off."""

from bench import program_size, supertuxkart
from bench.harness import RESULTS, ROOT, Bench, progress, size_of, sprout
from bench.servers import nginx

prepare = supertuxkart.prepare


def run(bench: Bench) -> None:
    game = supertuxkart.published(bench)
    with nginx(game.repo, bench.folder()) as server:
        install = game.install(bench, server.url)
    replies = server.replies()
    own = program_size.in_installer(bench, game.repo)

    bench.figure("the build", size_of(game.build) / 1e6, "MB")
    bench.figure("sent by nginx", sum(replies) / 1e6, "MB")
    bench.figure("Sprout's programs, as an installer holds them", own / 1e6, "MB")
    bench.figure("first download", (sum(replies) + own) / 1e6, "MB", at_most=30)
    bench.figure("requests", len(replies), "", at_most=50)

    progress("racing with the server off")
    screenshot = RESULTS / "first-play.png"
    loading = supertuxkart.race(bench, supertuxkart.play(install), supertuxkart.TRACED_TRACK, screenshot)
    bench.check("the traced race runs to its end offline", loading > 0)
    bench.note("screenshot", screenshot.relative_to(ROOT))
    sprout("stop", install)
