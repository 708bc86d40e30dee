"""sprout-ops on a real S3 server."""

import json
import re
import subprocess

import pytest
from bench import racing
from platforms import LINUX
from programs import LEAN, noise, prose, snapshot
from relay import Relay

GAME = {"level.bin": noise(400_000, 1), "text/a": prose(30_000, 1), "empty": b""}
ALL_IN_BOOT_SET = ""


@pytest.fixture
def relay(bucket, s3, monkeypatch):
    made = Relay(s3.port)
    monkeypatch.setenv("AWS_ENDPOINT_URL", made.url)
    yield made
    made.stop()


def result(world, *arguments):
    return json.loads(world.ops(*arguments, "--repo", world.repo, "--json").stdout)


def test_every_command_takes_a_bucket(world, bucket):
    world.repo = f"s3://{bucket}/a game+/地图/"
    world.publish("1", GAME)
    world.publish("2", GAME | {"text/a": prose(30_000, 1) + b"more"}, LEAN, "--no-channel")
    assert [each["path"] for each in result(world, "diff", "1", "2")["files"]] == ["text/a"]
    world.promote("2")
    for command in ("channels", "releases", "history", "keys"):
        assert result(world, command)
    result(world, "mirrors", "--none", "--key", world.key)
    build = world.publish("3", GAME | {"new": noise(100_000, 3)}, LEAN, "--sealed")
    result(world, "gc", "--keep", "0s")
    world.promote("3")
    assert result(world, "verify", "--trust", f"{world.key}.pub")["ok"]
    server = world.start("sprout-ops", "serve", world.repo, "--port", 0, stdout=subprocess.PIPE)
    world.origin.url = server.stdout.readline().decode().strip()
    world.install("--plain")
    assert snapshot(world.game) == snapshot(build)


def test_objects_carry_their_cache_headers(world, relay):
    (notes := world.root / "notes.txt").write_text("Fixes")
    world.publish("1", GAME)
    world.promote("1", "--notes", notes)
    stored = {each.path.split("/")[3]: each.headers["Cache-Control"] for each in relay.log if each.method == "PUT"}
    assert "max-age=10," in stored["channels"]
    assert all("immutable" in stored[folder] for folder in ("packs", "layouts", "releases"))
    of_notes = [each for each in relay.log if each.method == "PUT" and "/notes/" in each.path]
    lasting = {each.path.endswith("/latest"): "immutable" in each.headers["Cache-Control"] for each in of_notes}
    assert lasting == {False: True, True: False}


def test_a_fresh_machine_downloads_only_what_its_deltas_need(world, relay):
    files = {f"{number:03}": noise(20_000, number) for number in range(200)}
    world.publish("1", files, ALL_IN_BOOT_SET)
    relay.take_packs("GET")
    edited = [*range(10, 30), *range(50, 200, 30)]
    world.publish("2", files | {f"{n:03}": b"edited" + noise(20_000, n) for n in edited}, ALL_IN_BOOT_SET)
    reads = relay.take_packs("GET")
    assert sum(each.received for each in reads) < len(edited) * 20_000 + 50_000
    assert len(reads) <= 6 + 10  # a run of edited files each; pages and tables
    assert result(world, "diff", "1", "2")["complete"] < 20_000
    assert result(world, "verify")["ok"]


def test_a_failed_upload_resumes_without_sending_a_pack_twice(world, relay):
    def refuse_the_release(request):
        if request.method == "PUT" and "/releases/" in request.path:
            request.refuse = 403

    relay.tamper = refuse_the_release
    with pytest.raises(AssertionError, match="HTTP 403; check the credentials"):
        world.publish("1", GAME)
    assert sum(each.sent for each in relay.take_packs("PUT")) > 400_000
    relay.tamper = lambda request: None
    world.publish("1", GAME)
    assert sum(each.sent for each in relay.take_packs("PUT")) < 10_000
    assert result(world, "verify")["ok"]


def test_passing_failures_are_retried_and_a_lost_answer_changes_the_channel_once(world, relay):
    seen = set()

    def fail_at_first(request):
        if (kind := (request.method, *request.path.split("/")[3:4])) not in seen:
            seen.add(kind)
            request.lose_answer = request.method == "PUT"
            request.refuse = None if request.lose_answer else 503

    relay.tamper = fail_at_first
    world.publish("1", GAME)
    assert result(world, "promote", "1", "--key", world.key)["sequence"] == 2
    assert result(world, "verify")["ok"]


def error(code):
    return f"<Error><Code>{code}</Code><Message>Sorry</Message></Error>".encode()


def is_write(request):
    return request.method == "PUT" and "/releases/" in request.path


def is_channel(request):
    return request.path.endswith("/live")


def is_listing(request):
    return "list-type" in request.path


def test_what_s3_calls_passing_is_retried(world, relay):
    writes = [(200, error("InternalError")), (409, error("ConditionalRequestConflict")), (400, error("IncompleteBody"))]
    listings = [(200, b"<ListBucketResult><Contents><Key>ga"), (524, b""), (307, error("TemporaryRedirect"))]
    throttled = [(503, error("SlowDown"))] * 6  # more than any other failure gets

    def fail(request):
        for fits, replies in [(is_write, writes), (is_listing, listings), (is_channel, throttled)]:
            if replies and fits(request):
                request.refuse, request.body = replies.pop()

    relay.tamper = fail
    world.publish("1", GAME)
    assert result(world, "verify")["ok"]
    assert writes == listings == throttled == []


@pytest.mark.parametrize(
    "fits, status, body, headers, remedy",
    [
        (is_write, 301, error("PermanentRedirect"), {"x-amz-bucket-region": "eu-west-1"}, "AWS_REGION to eu-west-1"),
        (lambda request: "/packs/" in request.path, 400, error("ExpiredToken"), {}, "get new credentials"),
        (is_listing, 200, b"<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>", {}, "cuts listings"),
    ],
    ids=["another region", "a HEAD has no body", "a listing with no next page"],
)
def test_a_lasting_refusal_names_its_remedy(world, relay, fits, status, body, headers, remedy):
    def refuse(request):
        if fits(request):
            request.refuse, request.body, request.reply_headers = status, body, headers

    relay.tamper = refuse
    with pytest.raises(AssertionError, match=remedy):
        world.publish("1", GAME)


def test_a_server_that_ignores_conditions_is_refused(world, relay):
    def accept_any_write(request):
        request.refuse = 200 if request.method == "PUT" else None

    relay.tamper = accept_any_write
    with pytest.raises(AssertionError, match="ignores If-Match"):
        world.publish("1", GAME)


def test_listings_go_past_one_page(world, bucket, s3):
    world.publish("1", GAME)
    s3.request("PUT", f"{bucket}/game/packs/{'0' * 28}[0001-1010].bin", b"")
    assert len(result(world, "gc", "--dry-run")["removed"]) == 1010
    assert result(world, "verify")["ok"]


def test_temporary_credentials_work_and_no_error_shows_a_secret(world, bucket, s3):
    issued = s3.request("POST", "", b"Action=AssumeRole&Version=2011-06-15", "sts").decode()
    fields = {"AWS_ACCESS_KEY_ID": "AccessKeyId", "AWS_SECRET_ACCESS_KEY": "SecretAccessKey"}
    fields |= {"AWS_SESSION_TOKEN": "SessionToken"}
    temporary = {name: re.search(f"<{field}>(.*?)<", issued)[1] for name, field in fields.items()}
    world.publish("1", GAME)
    world.ops("promote", "1", "--repo", world.repo, "--key", world.key, env=temporary)
    for name in temporary:
        for value in (temporary[name][:-2], ""):
            error = world.ops("verify", "--repo", world.repo, env=temporary | {name: value}, ok=False).stderr
            assert "AWS_" in error
            assert not any(temporary[secret][:20] in error for secret in ("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"))
    assert "make the bucket" in world.ops("verify", "--repo", "s3://no-such-bucket", ok=False).stderr


@pytest.mark.parametrize("kind", ["folder", "s3"])
def test_racing_and_killed_publishers_beside_gc_leave_the_channel_whole(world, request, kind):
    if kind == "s3":
        request.getfixturevalue("bucket")
    ops = racing.Ops(LINUX.command("sprout-ops"), str(world.repo), world.root, {}, 20_000)
    ops.run(*ops.publishing("first"))
    assert racing.race(ops, "racing") == [2, 3, 4, 5, 6, 7]
    racing.kill_at_random(ops, 5)
    assert ops.run("verify")["ok"]
