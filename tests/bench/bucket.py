"""A real S3 server on loopback, for the benchmarks and the end-to-end tests."""

import contextlib
import hashlib
import os
import secrets
import subprocess
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bench.harness import ROOT, call, need, wait_until
from bench.servers import free_port

QUIET = {"MINIO_UPDATE": "off", "MINIO_CALLHOME_ENABLE": "off", "MINIO_BROWSER": "off"}


@dataclass(frozen=True)
class S3Server:
    port: int
    key_id: str
    secret: str

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def environment(self) -> dict[str, str]:
        """It overrides every variable by which sprout-ops could reach a real account."""
        unset = dict.fromkeys(("AWS_ENDPOINT_URL_S3", "AWS_SESSION_TOKEN", "AWS_CA_BUNDLE"), "")
        account = {"AWS_ACCESS_KEY_ID": self.key_id, "AWS_SECRET_ACCESS_KEY": self.secret, "AWS_REGION": "us-east-1"}
        return unset | account | {"AWS_ENDPOINT_URL": self.url, "no_proxy": "*"}

    def request(self, method: str, path: str, body: bytes = b"", service: str = "s3") -> bytes:
        signed = ["--aws-sigv4", f"aws:amz:us-east-1:{service}", "--user", f"{self.key_id}:{self.secret}"]
        signed += ["--header", f"x-amz-content-sha256: {hashlib.sha256(body).hexdigest()}"]
        sent = ["--request", method, *(["--data-binary", "@-"] if method in ("PUT", "POST") else [])]
        command = ["curl", "--silent", "--fail", "--noproxy", "*", *signed, *sent, f"{self.url}/{path}"]
        return subprocess.run(command, input=body, stdout=subprocess.PIPE, check=True).stdout

    def new_bucket(self) -> str:
        name = f"games-{secrets.token_hex(4)}"
        self.request("PUT", name)
        return name

    def is_ready(self) -> bool:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            direct.open(f"{self.url}/minio/health/cluster").close()
        except OSError:
            return False
        return True


def find_server() -> Path:
    """The first call must be in prepare()."""
    need("curl")
    return Path(call("bash", ROOT / "scripts/s3_server.sh").strip())


@contextlib.contextmanager
def s3_server(program: Path, folder: Path) -> Iterator[S3Server]:
    server = S3Server(free_port(), "studio", secrets.token_hex(20))
    own = {"MINIO_ROOT_USER": server.key_id, "MINIO_ROOT_PASSWORD": server.secret, "HOME": str(folder)}
    command = [str(program), "server", "--quiet", "--address", f"127.0.0.1:{server.port}", str(folder / "data")]
    environment = QUIET | own | {"PATH": os.environ["PATH"]}
    with (folder / "minio.log").open("w") as log:
        with subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process:
            try:
                wait_until(server.is_ready, f"MinIO, whose log is {log.name}")
                yield server
            finally:
                process.kill()
