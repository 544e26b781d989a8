"""The tarball, in a root that has nothing else: no libc, no shell, no git, no /proc. And the wheel.

packaging/make runs this, as root. Every address is a loopback server of the test's own.
"""

import json
import os
import select
import shutil
import socket
import socketserver
import ssl
import subprocess
import sys
import tarfile
import threading
import zipfile
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from forge_fixtures import generated_trace, with_history  # noqa: E402
from forge_mock import GitHub, Server, sha  # noqa: E402

PACKAGES = Path(os.environ["KERNGATE_PACKAGES"])
PLACE = "opt/any where"
HOST = "forge.test"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    with tarfile.open(next(PACKAGES.glob("*.tar.gz"))) as tarball:
        tarball.extractall(folder)
    return next(folder.iterdir())


class BareRoot:
    def __init__(self, kerngate, unpacked):
        self.folder, self.write = kerngate.folder, kerngate.write
        shutil.copytree(unpacked, self.folder / PLACE, symlinks=True, copy_function=os.link)
        self.write("etc/hosts", f"127.0.0.1 {HOST}\n")
        self.write("dev/null", "").chmod(0o666)
        (self.folder / "tmp").mkdir()
        for path in self.folder, self.folder / "tmp":
            path.chmod(0o777)

    def __call__(self, *words, env=None, expect=0, program=f"/{PLACE}/bin/kerngate"):
        done = subprocess.run([shutil.which("chroot"), "--userspec=65534:65534", self.folder, program, *words],
                              env=env or {}, capture_output=True, text=True, timeout=60)
        assert done.returncode == expect, done.stdout + done.stderr
        return done


@pytest.fixture
def bare(kerngate, unpacked):
    return BareRoot(kerngate, unpacked)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
                    "-subj", "/CN=test", "-addext", f"subjectAltName=DNS:{HOST},IP:127.0.0.1", "-keyout", "key.pem",
                    "-out", "ca.pem"], cwd=folder, check=True, capture_output=True)
    return folder / "ca.pem"


@pytest.fixture
def github(certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_name("key.pem"))
    forge = GitHub(context)
    forge.storage.server_close()
    forge.storage = Server(context)
    forge.url = forge.url.replace("127.0.0.1", HOST)
    with forge:
        yield with_history(forge)


def job(bare, github, *event, **variables):
    env = github.job(bare.folder, *event, **variables) | {"GITHUB_EVENT_PATH": "/event.json"}
    return {name: value for name, value in env.items() if "proxy" not in name.lower() or name in variables}


@pytest.mark.parametrize("authorities", ["etc/ssl/certs/ca-certificates.crt", "etc/pki/tls/certs/ca-bundle.crt"])
def test_the_whole_flow_of_a_pull_request(bare, github, certificate, authorities):
    bare.write(authorities, certificate.read_text())
    bare.write("trace.json", generated_trace())
    gate = ("gate", "--traces", "trace.json")
    bare(*gate, env=job(bare, github, "push", {}, GITHUB_REF="refs/heads/main", GITHUB_SHA=sha("tip")))
    github.store(sha("tip"), {path.name: path.read_bytes() for path in bare.folder.glob("kerngate-out/snapshot/*")})
    for gemm_us, code, word in (200, 1, "FAIL"), (100, 0, "PASS"):
        bare.write("trace.json", generated_trace(gemm_us))
        bare(*gate, env=job(bare, github), expect=code)
        [comment] = github.comments
        assert word in comment["body"] and sha("tip")[:10] in comment["body"]
    assert github.storage.requests and not github.storage.saw_token()


def test_with_no_certificates_it_trusts_those_it_brought_and_no_others(bare, github, certificate):
    bare.write("summary.md", "### PASS\n")
    comment = ("comment", "--markdown", "summary.md")
    assert "--ca-file" in bare(*comment, env=job(bare, github), expect=2).stderr and not github.requests
    [own] = bare.folder.glob("opt/**/authorities.pem")
    assert own.read_text().count("BEGIN CERTIFICATE") > 100
    own.unlink()
    own.write_text(certificate.read_text())
    bare(*comment, env=job(bare, github))
    assert len(github.comments) == 1


def test_https_goes_through_a_proxy(bare, github, certificate):
    asked = []

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            asked.append(self.request.recv(4096).split()[:2])
            with socket.create_connection(github.server_address) as far:
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                while data := (ready := select.select([far, self.request], [], [])[0][0]).recv(1 << 16):
                    (self.request if ready is far else far).sendall(data)

    bare.write("ca.pem", certificate.read_text())
    bare.write("summary.md", "### PASS\n")
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        bare("comment", "--markdown", "summary.md",
             env=job(bare, github, SSL_CERT_FILE="/ca.pem", https_proxy=f"http://127.0.0.1:{proxy.server_address[1]}"))
        proxy.shutdown()
    assert len(github.comments) == 1 and asked[0] == [b"CONNECT", f"{HOST}:{github.server_port}".encode()]


def test_it_reads_and_writes_as_the_plain_build_does_beside_unfit_libraries(bare, kerngate, samples, unpacked):
    for folder in "lib64", f"usr/lib/{os.uname().machine}-linux-gnu", "cuda":
        for library in unpacked.glob("lib*/kerngate/**/*.so*"):
            bare.write(f"{folder}/{library.name}", "of another system")
    bare.write("wide.csv", (samples / "plain-csv/launches.csv").read_text().encode("utf-16"))
    shutil.copy(samples / "nsys-sqlite/sample.db", bare.folder)
    for name in "wide.csv", "sample.db":
        done = bare("hotspots", name, "--json", "-", "--xlsx", "out.xlsx", env={"LD_LIBRARY_PATH": "/cuda"})
        assert json.loads(done.stdout) == kerngate.json("hotspots", name)
        assert "xl/workbook.xml" in zipfile.ZipFile(bare.folder / "out.xlsx").namelist()


def test_a_link_works_and_a_copy_is_told_why_not(bare):
    (bare.folder / "popcorn").symlink_to(f"{PLACE}/bin/kerngate")
    assert bare("--help", program="/popcorn").stdout == bare("popcorn", "--help").stdout
    shutil.copy(bare.folder / PLACE / "bin/kerngate", bare.folder)
    assert "link to bin/kerngate" in bare("--version", program="/kerngate", expect=2).stderr


def test_commands_get_the_environment_as_it_was(kerngate, unpacked):
    command = "env > seen; printf 'name,duration_us\\ngemm,10\\n' > {out}"
    subprocess.run([unpacked / "bin/kerngate", "run", "--max-runs", "1", "--baseline-command", command,
                    "--candidate-command", command], cwd=kerngate.folder, env={"PATH": "/usr/bin:/bin"}, check=True)
    assert {line.split("=")[0] for line in (kerngate.folder / "seen").open()} <= {"PATH", "PWD", "SHLVL", "_"}


def test_pip_installs_and_removes_the_wheel(tmp_path, root):
    def run(*words):
        return subprocess.run(words, cwd=root / "examples/pytorch", capture_output=True, text=True)

    assert run(sys.executable, "-m", "venv", tmp_path).returncode == 0
    pip = (tmp_path / "bin/pip", "--disable-pip-version-check")
    done = run(*pip, "install", "--no-index", "--find-links", PACKAGES, "--only-binary", ":all:", "kerngate")
    assert done.returncode == 0, done.stderr
    assert run(tmp_path / "bin/kerngate", "check", "baseline", "unchanged").returncode == 0
    assert run(tmp_path / "bin/kerngate", "check", "baseline", "slower").returncode == 1
    run(*pip, "uninstall", "--yes", "kerngate")
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and "/kerngate" in str(path)]
