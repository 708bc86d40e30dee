"""A small internet in network namespaces of its own, with a shaped line in the middle. Nothing leads out of it.

origin ── wan ─[ router ]─ lan ─┬─ players[0]
198.51.100.2        ▲           ├─ players[1]     192.168.77.10 and up, on one bridge
         the line: tbf each way ...

It needs no root, and works inside other namespaces. Only traffic that crosses the router is shaped.
"""

import contextlib
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Failure, Word, call, running, wait_until
from bench.servers import NGINX_CONFIG, Server

ORIGIN, ROUTER_WAN = "198.51.100.2", "198.51.100.1"
LAN = "192.168.77"
ROUTER_LAN = f"{LAN}.1"
FRAME = 1514
TCP_HEADERS = 66  # with those of IP and Ethernet


def _tool(name: str) -> str:
    return shutil.which(name) or f"/usr/sbin/{name}"


class Host:
    """A namespace, held by a process that ends when this one does."""

    def __init__(self, address: str, beside: "Host | None" = None) -> None:
        self.address = address
        is_root = os.getuid() == 0
        outer = [] if beside is None else beside.prefix
        user = [] if is_root or beside is not None else ["--map-root-user"]
        hold = [*outer, "unshare", *user, "--net", "sh", "-c", "echo; exec cat"]
        self._holder = subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._holder.stdout is not None
        if not self._holder.stdout.readline():
            raise Failure("cannot make a network namespace; run as root, or allow user namespaces")
        self.pid = self._holder.pid
        enter_user = [] if is_root else ["--user", "--preserve-credentials"]
        # Put before a command to run it here. The command takes over the process, and so keeps its id.
        self.prefix: list[str] = ["nsenter", "--target", str(self.pid), *enter_user, "--net"]

    def call(self, *command: Word) -> str:
        return call(*self.prefix, *command)

    def running(self, *command: Word) -> contextlib.AbstractContextManager["subprocess.Popen[str]"]:
        return running(*self.prefix, *command)

    def ip(self, *commands: str) -> None:
        for command in commands:
            self.call(_tool("ip"), *command.split())

    def _counters(self, device: str) -> list[int]:
        rows = (row.split(":") for row in Path(f"/proc/{self.pid}/net/dev").read_text().splitlines()[2:])
        return [int(word) for name, words in rows if name.strip() == device for word in words.split()]

    def received(self, device: str = "eth0") -> int:
        """Bytes so far, with the headers of packets, of which one may stand for many that were never split."""
        return self._counters(device)[0]

    def payload(self) -> int:
        """The bytes that TCP has delivered, if that is all that arrives."""
        size, packets = self._counters("eth0")[:2]
        return size - TCP_HEADERS * packets

    def sent(self, device: str = "eth0") -> int:
        return self._counters(device)[8]

    def send_with(self, congestion_control: str) -> None:
        """Such as "cubic", which fills a buffer, or "bbr". Otherwise it is the machine's own."""
        self.ip(f"route change {self.call(_tool('ip'), 'route', 'show', 'default')} congctl {congestion_control}")

    def listening(self) -> set[tuple[str, int]]:
        """The open ports, such as ("tcp", 80) and ("udp", 6881)."""
        found = set()
        for table in ("tcp", "tcp6", "udp", "udp6"):
            path = Path(f"/proc/{self.pid}/net/{table}")
            for row in map(str.split, path.read_text().splitlines()[1:] if path.exists() else []):
                if table.startswith("udp") or row[3] == "0A":
                    found.add((table[:3], int(row[1].split(":")[1], 16)))
        return found

    def processes(self) -> list[int]:
        """The ids of all that were started here, or by those, such as sproutd."""
        own, found = os.readlink(f"/proc/{self.pid}/ns/net"), []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if int(process.name) != self.pid and os.readlink(process / "ns/net") == own:
                    found.append(int(process.name))
        return found

    def kill_processes(self) -> None:
        def none_is_left() -> bool:
            found = self.processes()
            for process in found:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)
            return not found

        wait_until(none_is_left, f"the processes on {self.address} to end")

    def close(self) -> None:
        self.kill_processes()
        self._holder.communicate()

    @contextlib.contextmanager
    def nginx(self, root: Path, scratch: Path, port: int = 80, more: str = "") -> Iterator[Server]:
        """Serves `root` at http://ADDRESS:PORT/, and logs to `scratch`. `more` goes into its server block."""
        block = f'server {{ listen {port}; root "{root}"; {more} }}'
        (scratch / "nginx.conf").write_text("user root;" + NGINX_CONFIG.format(servers=block))
        with self.running(_tool("nginx"), "-p", scratch, "-c", "nginx.conf", "-e", "errors.log"):
            wait_until(lambda: ("tcp", port) in self.listening(), "nginx to listen")
            yield Server(port, scratch / "requests.log", self.address)


class Lab:
    def __init__(self, scope: contextlib.ExitStack) -> None:
        self._scope = scope
        self.router = self._host(ROUTER_LAN, None)
        self.router.call("sh", "-c", "echo 1 > /proc/sys/net/ipv4/ip_forward")
        self.router.ip("link add name lan type bridge mcast_snooping 0", f"address add {ROUTER_LAN}/24 dev lan")
        self.origin = self._plug(ORIGIN, "wan", ROUTER_WAN)
        self.router.ip(f"address add {ROUTER_WAN}/24 dev wan", "link set dev lan up")
        self.players: list[Host] = []

    def _host(self, address: str, beside: Host | None) -> Host:
        host = self._scope.enter_context(contextlib.closing(Host(address, beside)))
        host.ip("link set dev lo up")
        return host

    def _plug(self, address: str, port: str, gateway: str) -> Host:
        host = self._host(address, self.router)
        self.router.ip(f"link add name {port} up type veth peer name eth0 netns {host.pid}")
        host.ip(f"address add {address}/24 dev eth0", "link set dev eth0 up", f"route add default via {gateway}")
        return host

    def add_player(self) -> Host:
        """Another machine on the LAN, which may as well be a cache or a seed box."""
        port = f"port{len(self.players)}"
        self.players.append(self._plug(f"{LAN}.{10 + len(self.players)}", port, ROUTER_LAN))
        self.router.ip(f"link set dev {port} master lan")
        return self.players[-1]

    def shape(self, down: int, buffer: float = 0.05, up: int | None = None) -> None:
        """Rates are bytes a second, headers included, and `up` defaults to `down`. `buffer` is in seconds."""
        for device, rate in (("lan", down), ("wan", up or down)):
            burst = max(FRAME + 100, rate // 250)  # a timer that is 4 ms late loses nothing
            limit = max(2 * burst, int(rate * buffer))
            tbf = f"qdisc replace dev {device} root tbf rate {rate * 8}bit burst {burst} limit {limit}"
            self.router.call(_tool("tc"), *tbf.split())

    def downloaded(self) -> int:
        """The bytes that have crossed the line towards the players, headers included."""
        return self.router.sent("lan")


@contextlib.contextmanager
def netlab(players: int = 1) -> Iterator[Lab]:
    """The line has no limit until it is shaped. On the way out, all that runs on the hosts is killed."""
    with contextlib.ExitStack() as scope:
        lab = Lab(scope)
        for _ in range(players):
            lab.add_player()
        # A link carries nothing until the kernel has noticed it, which may take a second.
        wait_until(lambda: "NO-CARRIER" not in lab.router.call(_tool("ip"), "link") or not players, "the links")
        yield lab
