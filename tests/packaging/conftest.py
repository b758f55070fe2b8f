import ipaddress
import os
import re
import shutil
import ssl
import subprocess
import sys
import threading
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from provisor.tools import conda
from provisor.tools.executables import find_cli
from provisor.tools.launchers import host_platform
from provisor.tools.packaging.build import build
from provisor.tools.project import find_project

QUICKSTART = Path(__file__).parents[2] / "examples" / "quickstart"
PROBE = Path(__file__).parent / "probe"


@pytest.fixture(scope="session")
def quickstart():
    return find_project(QUICKSTART)


@pytest.fixture(scope="session")
def probe():
    return find_project(PROBE)


@pytest.fixture(scope="session")
def quickstart_release(quickstart, tmp_path_factory):
    return build(quickstart, tmp_path_factory.mktemp("dist"), [host_platform()])


@pytest.fixture
def project_copy(tmp_path):
    """A copy of the quickstart to edit."""
    return shutil.copytree(QUICKSTART, tmp_path / "my project", ignore=shutil.ignore_patterns(".*", "dist"))


@pytest.fixture
def provisor(project_copy):
    """Runs the command in `project_copy`."""

    def run(*arguments, fails=False, umask=-1, **variables):
        command = [sys.executable, "-m", "provisor.tools", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=project_copy, env=os.environ | variables, umask=umask, capture_output=True, text=True
        )
        assert bool(done.returncode) == fails, done.stderr
        assert "Traceback" not in done.stderr
        return done.stdout + done.stderr

    return run


@dataclass
class Site:
    url: str
    folder: Path
    certificate: bytes


@pytest.fixture
def https_site(tmp_path_factory):
    """Serves a new folder on loopback, with a certificate of its own."""
    servers = []

    def start():
        folder, secret = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("key") / "key.pem"
        key, certificate = self_signed(folder.name)
        secret.write_bytes(key + certificate)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(secret)
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return Site(f"https://127.0.0.1:{server.server_port}/", folder, certificate)

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def self_signed(common_name):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, common_name)])
    day = timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    return (
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()),
        certificate.public_bytes(pem),
    )


class BareRoot:
    """A file system with the CLI, /bin/sh and glibc, and nothing else, entered as an ordinary user."""

    def __init__(self, path, cli):
        self.path, self.work = path, path / "home" / "my work"
        self.variables = {"PATH": "", "HOME": "/home", "CHECKPOINT_DISABLE": "1"}
        self.work.mkdir(parents=True)
        libraries = {Path(name) for name in re.findall(r"(/\S+) \(", subprocess.getoutput("ldd /bin/sh"))}
        glibc = next(library.parent for library in libraries if library.name == "libc.so.6")
        libraries |= {glibc / name for name in ("libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1")}
        libraries |= {glibc / name for name in ("libutil.so.1", "libresolv.so.2")}
        self._cli = ["/cli"]
        self._mounts = {"/cli": cli.path, "/bin/sh": "/bin/sh", **{library: library for library in libraries}}

    def write(self, name, content):
        path = self.path / name.lstrip("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def hide_glibc(self):
        """As on a musl system, the shell and the CLI run, but glibc's loader is not where programs ask for it."""
        loader = next(path for path in map(Path, self._mounts) if path.name.startswith("ld-linux"))
        moved = str(loader).replace("ld-linux", "ld-other")
        self._mounts[moved], self._cli = self._mounts.pop(loader), [moved, "/cli"]
        self.write("/bin/sh", Path(self._mounts.pop("/bin/sh")).read_bytes().replace(b"ld-linux", b"ld-other", 1))
        (self.path / "bin" / "sh").chmod(0o755)

    def install_from(self, method, **settings):
        arguments = "".join(f'{name} = "{value}"\n' for name, value in settings.items())
        self.write("/home/cli.tfrc", f"provider_installation {{\n{method} {{\n{arguments}}}\n}}\n")
        self.variables["TF_CLI_CONFIG_FILE"] = "/home/cli.tfrc"

    def run(self, *arguments, fails=False):
        command = [
            conda.environment("bubblewrap") / "bin" / "bwrap",
            *("--unshare-user", "--uid", "1000", "--gid", "1000", "--die-with-parent"),
            *("--bind", self.path, "/", "--dev", "/dev", "--tmpfs", "/tmp", "--chdir", "/home/my work"),
            *("--unshare-pid", "--proc", "/proc"),
            *(word for target, source in self._mounts.items() for word in ("--ro-bind", source, target)),
            *(*self._cli, *arguments, "-no-color"),
        ]
        done = subprocess.run(command, env=self.variables, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout + done.stderr


@pytest.fixture
def bare_root(tmp_path, provisor_cli):
    return BareRoot(tmp_path / "root", find_cli(provisor_cli))
