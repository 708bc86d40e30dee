"""Sharing between players. All of it runs in network namespaces that lead nowhere."""

import contextlib
import itertools
import json
import subprocess
import time

import pytest
from bench import swarm
from bench.harness import call
from bench.netlab import ORIGIN, netlab
from programs import BIN, LEAN, Program, clock, noise, prose, snapshot, until
from window import Window, virtual_screen

pytestmark = pytest.mark.only("linux")

PEERS = LEAN + "[peers]\n"
# Raw chunks, compressed ones, and small files that the store keeps decoded.
TREE = {"big": noise(3_000_000, 1), "text": prose(2_000_000, 2)} | {f"small/{n}": prose(9000, n) for n in range(200)}
NEXT = TREE | {"big": TREE["big"][:1_000_000] + noise(1_500_000, 3) + TREE["big"][1_000_000:]}


class Party:
    def __init__(self, world, scope):
        self.world, self.enter = world, scope.enter_context
        self.lab = self.enter(netlab(3))
        self.hosts = self.lab.players
        (world.root / "nginx").mkdir()
        self.server = self.enter(self.lab.origin.nginx(world.repo, world.root / "nginx"))

    def game(self, number):
        return self.world.root / f"game-{number}"

    def command(self, number, verb, *options):
        if verb == "install":
            trust = ["--trust", f"{self.world.key}.pub"]
            return [BIN / "sprout", verb, self.server.url, self.game(number), *trust, *options]
        return [BIN / "sprout", verb, self.game(number), *options]

    def sprout(self, number, *words):
        return self.hosts[number].call(*self.command(number, *words))

    def from_origin(self, number, *words):
        """What the origin's web server sends meanwhile."""
        before = sum(self.server.replies())
        self.sprout(number, *words)
        return sum(self.server.replies()) - before

    def beside_peers(self, number, *words):
        """The same on a slow line, where it hardly matters how long a busy machine keeps a peer from answering."""
        self.lab.shape(200_000)
        size = self.from_origin(number, *words)
        self.lab.shape(100_000_000)
        return size

    def peers(self, number):
        return json.loads(self.sprout(number, "status", "--json"))["peers"]

    def stay(self, number):
        """Keeps a sproutd running, as a game would."""
        self.enter(self.hosts[number].running(*self.command(number, "mount"))).stdout.readline()

    def offer(self, number):
        self.stay(number)
        self.until_it_offers(number)

    def until_it_offers(self, number):
        until(lambda: (self.peers(number) or {}).get("packs"))

    def kept(self, number):
        return sum(path.stat().st_size for path in self.game(number).glob(".sprout/shared/*.segment"))

    def seed(self, host, *options):
        return self.enter(swarm.seeder(host, self.world.repo, *options, programs=BIN))

    def has(self, number, build):
        """Outside the lab, where no origin can be reached."""
        out = self.world.root / f"export-{number}-{build.name}"
        call("unshare", "--map-root-user", "--net", *self.command(number, "export", out))
        return snapshot(out) == snapshot(build)

    def log(self, number):
        return (self.game(number) / ".sprout/logs/sproutd.log").read_text()


@pytest.fixture
def party(world):
    with contextlib.ExitStack() as scope:
        yield Party(world, scope)


def test_a_player_gets_the_game_and_then_its_patch_from_a_neighbour(world, party):
    build = world.publish("1", TREE, PEERS)
    whole = party.from_origin(0, "install", "--all", "--sharing", "lan")
    with party.hosts[0].running(*party.command(0, "mount")):
        party.until_it_offers(0)
        assert party.beside_peers(1, "install", "--all", "--sharing", "lan") < whole / 4
        assert party.peers(0)["to_lan"] > whole * 0.7
        assert "Peers: " in party.sprout(0, "status")
    assert party.has(1, build)
    assert party.kept(1) < whole / 4

    build = world.publish("2", NEXT, PEERS)
    patch = party.from_origin(1, "update", "--all")
    party.offer(1)
    assert party.beside_peers(0, "update", "--all") < patch / 4
    assert party.has(0, build)


def test_players_who_install_together_share_the_origin_out(world, party):
    build = world.publish("1", TREE, PEERS)
    party.lab.shape(2_000_000)
    commands = [party.command(number, "install", "--all", "--sharing", "lan") for number in range(3)]
    installs = [party.enter(host.running(*command)) for host, command in zip(party.hosts, commands)]
    assert [install.wait() for install in installs] == [0, 0, 0]
    assert sum(party.server.replies()) < 2 * sum(pack.stat().st_size for pack in world.repo.glob("packs/*"))
    assert all(party.has(number, build) for number in range(3))


def test_a_seed_box_follows_releases_and_a_plain_install_keeps_only_patches(world, party):
    world.publish("1", TREE, PEERS + "lan = false\n")
    seed = party.seed(party.hosts[2], "--lan-only")
    assert party.beside_peers(0, "install", "--plain", "--sharing", "lan", "--seeds", seed) < 1_000_000
    assert party.kept(0) == 0
    build = world.publish("2", NEXT, PEERS + "lan = false\n")
    assert party.beside_peers(0, "update") < 1_000_000
    assert snapshot(party.game(0)) == snapshot(build)
    assert 1_400_000 < party.kept(0) < 2_000_000
    party.sprout(0, "config", "sharing", "off")
    party.sprout(0, "status")
    assert not (party.game(0) / ".sprout/shared").exists()


def test_a_plain_install_passes_its_patch_on_during_play_and_keeps_it_under_a_cap(world, party):
    game = {"run": Program(b"#!/bin/sh\necho\nexec sleep 600\n"), "big": TREE["big"]}
    config = LEAN + '[launch]\ncommand = ["run"]\n[peers]\n'
    world.publish("1", game, config)
    for number in (0, 1):
        party.sprout(number, "install", "--plain", "--sharing", "lan")
    party.sprout(1, "config", "quota", "10MB")
    build = world.publish("2", game | {"big": NEXT["big"]}, config)
    patch = party.from_origin(0, "update")
    party.enter(party.hosts[0].running(*party.command(0, "play"))).stdout.readline()
    party.until_it_offers(0)
    assert party.beside_peers(1, "update") < patch / 4
    assert snapshot(party.game(1)) == snapshot(build)
    assert party.kept(1) <= 1_000_000 < party.kept(0)


def test_the_studios_seed_serves_a_release_that_was_repacked_and_collected(world, party):
    config = PEERS + f'lan = false\nseeds = "{party.hosts[2].address}:{swarm.SEED_PORT}"\n'
    world.publish("1", {"big": TREE["big"], "dropped": noise(9_000_000, 5)}, config)
    first = max(world.repo.glob("packs/*"), key=lambda pack: pack.stat().st_size)
    for version in "23":
        build = world.publish(version, {"big": TREE["big"], "version": version}, config)
    world.ops("gc", "--repo", world.repo, "--keep", "1h", env=clock("+1d"))
    world.ops("verify", "--repo", world.repo)
    assert not first.exists()
    party.seed(party.hosts[2])
    party.sprout(0, "install", "--sharing", "lan")
    assert party.beside_peers(0, "update", "--all") < 1_000_000
    assert party.has(0, build)


@pytest.mark.parametrize("scheme", ["udp", "http"])
def test_a_tracker_leads_to_a_seeder_beyond_the_lan(world, party, scheme):
    url = f"{scheme}://{ORIGIN}:{swarm.TRACKER_PORT}/announce"
    build = world.publish("1", TREE, PEERS + f'lan = false\ntrackers = "{url}"\n')
    (world.root / "tracker").mkdir()
    hashes = world.ops("torrents", "--repo", world.repo).stdout.decode().split()
    party.enter(swarm.tracker(party.lab.origin, hashes, world.root / "tracker"))
    party.seed(party.lab.origin)
    party.sprout(0, "install", "--sharing", "internet")
    party.lab.shape(800_000)
    party.stay(0)
    until(lambda: json.loads(party.sprout(0, "status", "--json"))["complete"])
    assert party.peers(0)["from_internet"] > 500_000
    assert party.has(0, build)


def test_the_upload_cap_holds_beyond_the_lan_and_lan_only_gives_nothing_there(world, party):
    world.publish("1", {"big": TREE["big"]}, PEERS)
    hashes = json.loads(world.ops("torrents", "--repo", world.repo, "--json").stdout)
    pack = max(hashes, key=lambda name: (world.repo / name).stat().st_size)
    party.sprout(0, "install", "--all", "--sharing", "lan")
    party.sprout(0, "config", "cap-upload", "100KB/s")

    def taken_by(host, seconds):
        return swarm.take(host, f"{party.hosts[0].address}:27881", hashes[pack], seconds)

    party.offer(0)
    until(lambda: taken_by(party.hosts[1], 5) == 2 << 20)
    assert taken_by(party.lab.origin, 1) == 0
    party.sprout(0, "config", "sharing", "internet")
    assert until(lambda: taken_by(party.lab.origin, 3)) <= 315_000


def test_a_game_that_is_played_from_the_window_is_offered_too(world, party):
    game = Program(b"#!/bin/sh\necho playing\nread -r line\n")
    world.publish("1", {"game": game, "big": TREE["big"]}, PEERS + '[launch]\ncommand = ["game"]\n')
    party.sprout(0, "install", "--all", "--sharing", "lan")
    screen = party.enter(virtual_screen())
    window = Window(world, screen, [*party.hosts[0].prefix, BIN / "sprout-window", party.game(0)])
    window.shows("state.complete")
    window.press("Return")
    assert window.game_says() == "playing"
    party.until_it_offers(0)
    window.end_game()
    window.close()


def test_peers_beyond_the_lan_are_held_to_the_download_cap(world, party):
    world.publish("1", {"big": TREE["big"]}, PEERS + f'seeds = "{ORIGIN}:{swarm.SEED_PORT}"\n')
    party.seed(party.lab.origin)
    party.sprout(0, "install", "--sharing", "internet")
    for cap in ("cap-in-play", "cap-out-of-play"):
        party.sprout(0, "config", cap, "200KB/s")
    samples = []

    def crossed():
        samples.append((time.monotonic(), party.lab.downloaded(), time.monotonic()))
        return samples[-1][1] - samples[0][1]

    crossed()
    party.stay(0)
    until(lambda: crossed() > 1_200_000)
    assert party.peers(0)["from_internet"] > 300_000
    pairs, rate = itertools.combinations(samples, 2), 230_000  # with headers
    burst = max(after - before - rate * (end - start) for (start, before, _), (_, after, end) in pairs)
    assert burst < 170_000  # a piece from each of the origin and the peer


def test_a_liar_is_dropped_and_dead_and_stalling_peers_hold_nothing_up(world, party):
    build = world.publish("1", TREE, PEERS)
    seeds = [party.enter(swarm.false_peer(party.hosts[n], manner)) for n, manner in ((1, "lie"), (2, "stall"))]
    party.lab.shape(800_000)
    party.sprout(0, "install", "--all", "--sharing", "lan", "--seeds", ",".join([*seeds, "192.168.77.250:6881"]))
    assert party.has(0, build)
    assert "; 1 dropped" in party.log(0)


def test_a_peer_sends_nothing_that_has_rotted_on_its_disk(world, party):
    build = world.publish("1", TREE, PEERS)
    party.sprout(0, "install", "--all", "--sharing", "lan")
    segment = next((party.game(0) / ".sprout/store").glob("*.segment"))
    segment.write_bytes(segment.read_bytes().replace(TREE["big"][2_000_000:2_000_100], bytes(100)))
    party.offer(0)
    party.beside_peers(1, "install", "--all", "--sharing", "lan")
    assert party.has(1, build)
    assert "; 0 dropped" in party.log(1) and party.peers(0)["to_lan"] > 1_000_000


def calls_of(party, *options):
    """The system calls with which an install opens ports and sends to addresses."""
    log = party.world.root / "calls"
    strace = ["strace", "-f", "-qq", "-o", log, "-e", "trace=bind,listen,connect,sendto,sendmsg,sendmmsg"]
    command = [*party.hosts[0].prefix, *strace, *party.command(0, "install", "--all", *options)]
    env = {"ASAN_OPTIONS": "detect_leaks=0", "PATH": "/usr/bin"}
    subprocess.run(command, capture_output=True, check=False, env=env)
    assert json.loads(party.sprout(0, "status", "--json"))["complete"]
    return [line for line in log.read_text().splitlines() if "AF_INET" in line and "htons(80)" not in line]


OUTSIDE = f'trackers = ["udp://{ORIGIN}:6969", "http://tracker.test/announce"]\n'
OUTSIDE += f'seeds = ["{ORIGIN}:6881", "seed.test:6881"]\n'


@pytest.mark.parametrize(
    "config, options",
    [
        (PEERS + OUTSIDE, []),
        (PEERS + OUTSIDE, ["--sharing", "internet", "--metered"]),
        (LEAN, ["--sharing", "internet"]),
    ],
    ids=["unasked", "metered", "not enabled"],
)
def test_while_sharing_is_off_no_port_is_open_and_nobody_is_contacted(world, party, config, options):
    world.publish("1", {"big": TREE["big"]}, config)
    assert calls_of(party, *options) == []
    party.stay(0)
    assert party.peers(0) is None and party.hosts[0].listening() == set()


def test_lan_only_contacts_nothing_outside_and_switching_off_closes_the_port(world, party):
    world.publish("1", {"big": TREE["big"]}, PEERS + OUTSIDE)
    sent = [line for line in calls_of(party, "--sharing", "lan") if "bind(" not in line]
    assert sent and all("htons(6771)" in line for line in sent)  # the LAN's multicast group
    party.offer(0)
    assert ("tcp", party.peers(0)["port"]) in party.hosts[0].listening()
    party.sprout(0, "config", "sharing", "off")
    until(lambda: party.hosts[0].listening() == set())


def test_a_sealed_release_is_shared_only_in_its_encrypted_form(world, party):
    world.publish("1", TREE, PEERS)
    party.sprout(0, "install", "--all", "--sharing", "lan")
    build = world.publish("2", NEXT, PEERS, "--sealed")
    secret = NEXT["big"][1_500_000:1_500_064]
    party.seed(party.hosts[2], "--lan-only")
    assert party.beside_peers(0, "update", "--ahead") < 1_000_000
    everything = [*world.repo.rglob("*"), *party.game(0).rglob("*")]
    assert not any(secret in path.read_bytes() for path in everything if path.is_file())
    world.promote("2")
    party.sprout(0, "update", "--all")
    assert party.has(0, build)


def test_a_private_game_is_never_shared(world, party):
    world.publish("1", {"big": TREE["big"]}, PEERS)
    login = world.root / "login"
    login.write_text("#!/bin/sh\necho ticket T\necho access https://cdn.test/game header Authorization: Bearer T\n")
    login.chmod(0o755)
    assert calls_of(party, "--sharing", "lan", "--login", login) == []


@pytest.mark.parametrize("later", ["no tokens", "damaged record"])
def test_a_game_that_once_took_tokens_stays_unshared(world, party, later):
    gives_tokens = world.root / "gives-tokens"
    access = "access https://cdn.test/game header Authorization: Bearer T"
    login = Program(f"#!/bin/sh\necho ticket T\nif [ -e '{gives_tokens}' ]; then echo {access}; fi\n".encode())
    game = {"run": Program(b"#!/bin/sh\n"), "login": login, "big": TREE["big"]}
    world.publish("1", game, LEAN + '[launch]\ncommand = ["run"]\n[login]\ncommand = ["login"]\n[peers]\n')
    party.sprout(0, "install", "--plain", "--sharing", "lan")
    party.sprout(0, "play")
    party.sprout(0, "update")
    shared, record = party.game(0) / ".sprout/shared", party.game(0) / ".sprout/login.json"
    assert shared.exists()  # a login alone makes no game private
    gives_tokens.touch()
    party.sprout(0, "play")
    assert json.loads(record.read_text())["login"]["needed"]
    gives_tokens.unlink()
    if later == "no tokens":
        party.sprout(0, "play")
        assert not json.loads(record.read_text())["login"]["needed"]
    else:
        record.write_text("{")
    party.sprout(0, "stop")
    openings = party.log(0).count("sharing on port")
    party.sprout(0, "update")
    assert party.log(0).count("sharing on port") == openings > 0
    assert not shared.exists()


def test_kept_bytes_go_when_the_studio_drops_peers(world, party):
    world.publish("1", TREE, PEERS)
    party.sprout(0, "install", "--all", "--sharing", "lan")
    assert (party.game(0) / ".sprout/shared").exists()
    world.publish("2", TREE, LEAN)
    party.sprout(0, "update")
    until(lambda: not (party.game(0) / ".sprout/shared").exists())


def test_sharing_follows_a_move_to_another_network(world, party):
    world.publish("1", {"big": TREE["big"]}, PEERS)
    party.sprout(0, "install", "--all", "--sharing", "lan")
    party.offer(0)
    openings = party.log(0).count("sharing on port")
    party.hosts[0].ip("address add 192.168.78.10/24 dev eth0")
    until(lambda: party.log(0).count("sharing on port") == openings + 1)
    party.until_it_offers(0)


def test_lan_only_finds_a_seed_by_name_and_says_that_one_outside_is_left_out(world, party):
    world.publish("1", {"big": TREE["big"]}, PEERS + "lan = false\n")
    party.seed(party.hosts[0])
    seeds = f"localhost:{swarm.SEED_PORT},{ORIGIN}:{swarm.SEED_PORT}"
    assert party.beside_peers(0, "install", "--all", "--sharing", "lan", "--seeds", seeds) < 1_000_000
    assert f"the seed at {ORIGIN} is outside the LAN" in party.log(0)


def test_gc_and_verify_know_the_torrents(world):
    world.publish("1", TREE)
    world.publish("2", NEXT, PEERS)
    world.publish("3", NEXT | {"new": noise(100_000, 4)}, PEERS)
    world.ops("gc", "--repo", world.repo, "--keep", "1h", env=clock("+1d"))
    world.ops("verify", "--repo", world.repo)
    packs = {pack: pack.read_bytes() for pack in world.repo.glob("packs/*")}
    infos = b"".join(data for data in packs.values() if data.startswith(b"d6:length"))
    assert all(pack.name.encode() in infos for pack, data in packs.items() if len(data) > 50_000)
    pack = next(pack for pack, data in packs.items() if data.startswith(b"d6:length"))
    pack.write_bytes(packs[pack][:-2] + b"xx")
    assert pack.name in world.ops("verify", "--repo", world.repo, ok=False).stderr


def test_seed_refuses_a_repo_that_is_not_offered_to_peers(world):
    world.publish("1", {"a": "a"})
    assert "add [peers] to sprout.toml" in world.ops("seed", "--repo", world.repo, ok=False).stderr
