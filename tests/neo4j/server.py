"""A real, throw-away Neo4j for tests and benchmarks.

It runs in a container where a Docker engine answers, and otherwise as a Java process, from Neo4j Community's
Maven artifact. Either way it listens on loopback only, reports no usage, and ignores the NEO4J_* variables.

    with neo4j_server(settings={"db.memory.transaction.max": "2m"}) as server, server.driver() as driver:
        ...
"""

import hashlib
import os
import re
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
import zipfile
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import neo4j

VERSION = os.environ.get("GRAPHCOMM_TEST_NEO4J", "5.26.30")
START_SECONDS = 240


@contextmanager
def neo4j_server(version=VERSION, settings=None, plugins=(), heap="512m", quick_start=True):
    """Run a server with an empty database.

    ``settings`` are lines of neo4j.conf, and ``plugins`` Maven coordinates (``group:artifact:version``).
    ``quick_start`` turns off the JVM's optimising compiler. Without it the JVM is set up as for production.
    """
    kind = ContainerServer if docker_runs() else JavaServer
    with tempfile.TemporaryDirectory(prefix="graphcomm-neo4j-") as home:
        server = kind(Path(home), version, settings or {}, plugins, heap, quick_start)
        try:
            server.start()
            yield server
        finally:
            server.remove()


def clear_database(driver, keep=()):
    """Remove every node, and every constraint and index but the lookup ones and those named in `keep`."""
    with driver.session() as session:
        for kind, plural in (("CONSTRAINT", "CONSTRAINTS"), ("INDEX", "INDEXES")):
            for name in session.run(f"SHOW {plural} YIELD name, type WHERE type <> 'LOOKUP'").value():
                if name not in keep:
                    session.run(f"DROP {kind} `{name.replace('`', '``')}`").consume()
        for pattern in ("()-[x]->()", "(x)"):
            deletion = f"MATCH {pattern} CALL (x) {{ DELETE x }} IN TRANSACTIONS OF $rows ROWS"
            try:
                session.run(deletion, rows=10_000).consume()
            except neo4j.exceptions.TransientError:  # A server that caps its transactions' memory.
                session.run(deletion, rows=100).consume()


class Server:
    """What both kinds of server offer. After ``kill``, ``start`` brings back port and data."""

    username = "neo4j"

    def __init__(self, home, version, settings, plugins, heap, quick_start):
        self.home, self.version, self.heap = home, version, heap
        self.plugins = maven_jars(*plugins) if plugins else None
        self.port = free_port()
        self.uri = f"bolt://127.0.0.1:{self.port}"
        self.password = "test-" + secrets.token_hex(8)
        self.settings = default_settings(version) | settings
        self.jvm_flags = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"] if quick_start else []

    @property
    def environment(self):
        """The variables that point the command line at this server."""
        return {
            "NEO4J_URI": self.uri,
            "NEO4J_USERNAME": self.username,
            "NEO4J_PASSWORD": self.password,
            "NEO4J_DATABASE": "neo4j",
        }

    def driver(self, **config):
        """A new driver, which the caller closes."""
        return neo4j.GraphDatabase.driver(self.uri, auth=(self.username, self.password), **config)

    def start(self):
        self.launch()
        deadline = time.monotonic() + START_SECONDS
        while not self.answers():
            if not self.is_running() or time.monotonic() > deadline:
                raise RuntimeError(f"Neo4j {self.version} did not start:\n{self.log()}")
            time.sleep(0.25)

    def answers(self):
        try:
            with self.driver() as driver, driver.session() as session:
                return session.run("RETURN 1").single() is not None
        except neo4j.exceptions.AuthError:
            self.set_password()
        except (neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError):
            pass
        return False

    def set_password(self):
        """Replace the password that every new server has."""
        with (
            suppress(neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError),
            neo4j.GraphDatabase.driver(self.uri, auth=("neo4j", "neo4j")) as driver,
            driver.session(database="system") as session,
        ):
            session.run("ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new", new=self.password).consume()


class JavaServer(Server):
    process = None

    def launch(self):
        jars = maven_jars(f"org.neo4j:neo4j:{self.version}")
        address = f"127.0.0.1:{self.port}"
        settings = {
            "server.default_listen_address": "127.0.0.1",
            "server.bolt.enabled": "true",
            "server.bolt.listen_address": address,
            "server.bolt.advertised_address": address,
            "server.http.enabled": "false",
            "server.https.enabled": "false",
            "dbms.security.auth_enabled": "true",
            **({"server.directories.plugins": self.plugins} if self.plugins else {}),
            **self.settings,
        }
        (self.home / "neo4j.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()))
        packages = ("java.nio", "java.io", "sun.nio.ch", "java.util.concurrent")
        command = [
            find_java(17 if release(self.version) < (2025,) else 21),
            f"-Xms{self.heap}",
            f"-Xmx{self.heap}",
            *self.jvm_flags,
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in packages),
            "--enable-native-access=ALL-UNNAMED",
            "-cp",
            os.pathsep.join(str(folder / "*") for folder in (jars, self.plugins) if folder),
            main_class(jars / f"neo4j-{self.version}.jar"),
            f"--home-dir={self.home}",
            f"--config-dir={self.home}",
            "--console-mode",
        ]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NEO4J_")}
        with (self.home / "console.log").open("ab") as log:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment
            )

    def is_running(self):
        return self.process is not None and self.process.poll() is None

    def log(self):
        return (self.home / "console.log").read_text(errors="replace")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def remove(self):
        if self.is_running():
            self.kill()


class ContainerServer(Server):
    container = None

    def launch(self):
        if self.container:
            self.engine().start()
            return
        from testcontainers.community.neo4j import Neo4jContainer

        container = Neo4jContainer(f"neo4j:{self.version}", username=self.username, password=self.password)
        # A fixed host port, since Docker gives a restarted container a new random one.
        container.ports = {"7687/tcp": ("127.0.0.1", self.port)}
        for key, value in (self.settings | {"server.memory.heap.max_size": self.heap}).items():
            container.with_env("NEO4J_" + key.replace("_", "__").replace(".", "_"), value)
        container.with_env(
            "JAVA_TOOL_OPTIONS", " ".join(self.jvm_flags[:1])
        )  # The image picks the collector.
        if self.plugins:
            container.with_volume_mapping(shutil.copytree(self.plugins, self.home / "plugins"), "/plugins")
        self.container = container
        container.start()

    def engine(self):
        return self.container.get_wrapped_container()

    def is_running(self):
        self.engine().reload()
        return self.engine().status == "running"

    def log(self):
        return self.engine().logs().decode(errors="replace")

    def kill(self):
        self.engine().kill()
        self.engine().wait()

    def remove(self):
        if self.container:
            self.container.stop()


def default_settings(version):
    settings = {
        "server.memory.pagecache.size": "128m",
        "db.tx_log.preallocate": "false",
        "db.transaction.monitor.check.interval": "100ms",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        # Otherwise a test of a wrong password locks the next test out.
        "dbms.security.auth_max_failed_attempts": "0",
    }
    # A server does not start with a setting that it does not know.
    if release(version) >= (2025, 11):
        settings["dbms.fleet_manager.enabled"] = "false"
    if release(version) >= (2026, 2):
        settings["db.query.default_language"] = "CYPHER_25"
    if release(version) >= (2026, 5):
        settings["server.fleet_discovery.enabled"] = "false"
    return settings


def release(version):
    return tuple(int(part) for part in version.split(".")[:2])


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@cache
def docker_runs():
    try:
        return subprocess.run(["docker", "info"], capture_output=True, timeout=20).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def maven_jars(*coordinates):
    """The folder of these artifacts' jars and their dependencies', fetched once into the user's cache."""
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "graphcomm" / "jars"
    folder = root / hashlib.sha256(" ".join(coordinates).encode()).hexdigest()[:16]
    if folder.is_dir():
        return folder
    if not shutil.which("mvn"):
        raise RuntimeError("the Neo4j tests need a running Docker engine, or Java and Maven (mvn)")
    root.mkdir(parents=True, exist_ok=True)
    artifact = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
    dependencies = "".join(f"<dependency>{artifact.format(*c.split(':'))}</dependency>" for c in coordinates)
    with tempfile.TemporaryDirectory(dir=root) as scratch:
        Path(scratch, "pom.xml").write_text(
            f"<project><modelVersion>4.0.0</modelVersion>{artifact.format('graphcomm', 'jars', 1)}"
            f"<dependencies>{dependencies}</dependencies></project>"
        )
        goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars"]
        done = subprocess.run(
            [shutil.which("mvn"), "-B", "-q", *goal], cwd=scratch, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(f"Maven could not fetch {', '.join(coordinates)}:\n{done.stdout}{done.stderr}")
        with suppress(OSError):  # Another test run got there first.
            Path(scratch, "jars").rename(folder)
    return folder


def main_class(jar):
    with zipfile.ZipFile(jar) as archive:
        lines = archive.read("META-INF/services/org.neo4j.server.startup.EntryPoint").decode().splitlines()
    return next(line.strip() for line in lines if line.strip() and not line.startswith("#"))


@cache
def find_java(minimum):
    """The oldest Java from version ``minimum`` up, among JAVA_HOME, PATH and the usual folders."""
    candidates = [
        shutil.which("java", path=Path(os.environ.get("JAVA_HOME", "/nowhere"), "bin")),
        shutil.which("java"),
        *Path("/usr/lib/jvm").glob("*/bin/java"),
        *Path("/Library/Java/JavaVirtualMachines").glob("*/Contents/Home/bin/java"),
    ]
    found = []
    for java in {Path(candidate).resolve() for candidate in candidates if candidate}:
        banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr
        if (major := re.search(r'version "(\d+)', banner)) and int(major[1]) >= minimum:
            found.append((int(major[1]), str(java)))
    if not found:
        raise RuntimeError(f"this Neo4j needs Java {minimum} or newer: install it, or set JAVA_HOME")
    return min(found)[1]
