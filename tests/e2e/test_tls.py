"""HTTPS from nginx: the certificate and the host's name are both checked."""

import dataclasses
import os
import shutil
import socket
import subprocess

import pytest
from bench.servers import free_port
from programs import noise, until, write_tree

pytestmark = pytest.mark.portable

GAME = {"level.bin": noise(300_000, 1)}
# Under /etc: Debian's and Arch's, Fedora's, and SUSE's.
BUNDLES = ["ssl/certs/ca-certificates.crt", "pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "ssl/ca-bundle.pem"]
NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log requests.log;
  client_body_temp_path .; fastcgi_temp_path .; proxy_temp_path .; scgi_temp_path .; uwsgi_temp_path .;
  server {{ listen 127.0.0.1:{port} ssl; root repo; ssl_certificate {name}.pem; ssl_certificate_key {name}.key; }}
}}
"""


def certificate(folder, name, host=None, signer=None):
    """A certificate for a host, or else that of a CA."""
    command = f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN={name}"
    command += f" -keyout {name}.key -out {name}.pem"
    if host:
        command += f" -addext subjectAltName={host} -addext basicConstraints=CA:FALSE"
    if signer:
        command += f" -CA {signer}.pem -CAkey {signer}.key"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem"


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def serve(world, name):
    """Publishes the game, and serves it with that certificate."""
    world.publish("1", GAME)
    port = free_port()
    (world.root / "nginx.conf").write_text(NGINX.format(port=port, name=name))
    nginx = shutil.which("nginx") or "/usr/sbin/nginx"
    world.started.append(subprocess.Popen([nginx, "-p", world.root, "-c", "nginx.conf", "-e", "errors.log"]))
    until(lambda: listens(port))
    world.origin.url = f"https://127.0.0.1:{port}"


def assert_refused(world, *options):
    assert "certificate" in world.install(*options, ok=False).stderr
    assert (world.root / "requests.log").read_text() == ""
    assert not world.game.exists()


def test_a_self_signed_certificate_is_refused(world):
    certificate(world.root, "host", "IP:127.0.0.1")
    serve(world, "host")
    assert_refused(world)
    assert_refused(world, "--ca", certificate(world.root, "ca"))


def test_a_wrong_host_name_is_refused(world):
    ca = certificate(world.root, "ca")
    certificate(world.root, "host", "DNS:other.invalid", "ca")
    serve(world, "host")
    assert_refused(world, "--ca", ca)


@pytest.mark.parametrize("save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_the_studios_own_ca_is_trusted_when_given_and_from_then_on(world, save):
    ca = certificate(world.root, "ca")
    certificate(world.root, "host", "IP:127.0.0.1", "ca")
    serve(world, "host")
    assert_refused(world)
    ca.write_bytes(save(ca.read_text()))
    world.install("--ca", ca)
    ca.unlink()
    assert world.cat("level.bin") == GAME["level.bin"]


@pytest.mark.only("linux")
@pytest.mark.parametrize("bundle", [*BUNDLES, None])
def test_an_installers_programs_find_the_roots_of_any_distribution(world, bundle):
    ca = certificate(world.root, "ca")
    certificate(world.root, "host", "IP:127.0.0.1", "ca")
    serve(world, "host")
    os.chown(world.root, os.getuid(), -1)  # root's nginx gives it to nobody, which shuts a user namespace out
    etc = write_tree(world.root / "etc", {bundle: ca.read_text()} if bundle else {})
    elsewhere = ("unshare", "--map-root-user", "--mount", "sh", "-c", 'mount --bind "$0" /etc && exec "$@"', etc)
    world.player = dataclasses.replace(world.player, bin=world.player.bin / "programs-linux", runner=elsewhere)
    if not bundle:
        assert_refused(world)
    world.install("--all", *([] if bundle else ["--ca", ca]))
    assert world.cat("level.bin") == GAME["level.bin"]
