"""The servers started one by one, as for a class, each with a data folder of its own."""

import os
import shutil
import socket
from contextlib import closing, contextmanager, suppress

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.conftest import needs
from tests.servers import Program
from tests.stack import COMMAND, Stack, free_ports, wait_for


class Cluster(Stack):
    """With `apart=False` they share one folder, as the services of docker-compose.yml do."""

    def __init__(self, folder, *, apart=True, **variables):
        super().__init__(folder, MLROUNDS_SECRET_KEY="only for this test", **variables)
        self.env |= {"MLROUNDS_SITE_URL": self.url, "MLROUNDS_PREDICT_URL": self.predict_url}
        self.apart, self.programs = apart, {}
        migrated = self.run("migrate", "--no-input")
        assert migrated.returncode == 0, migrated.stderr

    @property
    def servers(self):
        return {name: program.process for name, program in self.programs.items()}

    @property
    def processes(self):
        return [process for program in self.programs.values() for process in program.family]

    def folder_of(self, name):
        return self.folder / name if self.apart else self.data_dir

    def launch(self, name, *arguments):
        env = self.env | {"MLROUNDS_DATA_DIR": str(self.folder_of(name))}
        log = self.folder / "output.txt"
        self.programs[name] = Program(log, COMMAND, *arguments, env=env, cwd=self.folder)

    def serve(self, server, processes=1, name=None):
        port = self.port + (server == "predict")
        self.launch(name or server, "serve", server, f"--port={port}", f"--workers={processes}")

    def wait_until_ready(self):
        def ready(name):
            assert self.servers[name].poll() is None, self.output
            if name in ("site", "predict"):
                return listening(self.port + (name == "predict"))
            return any(self.folder_of(name).glob("worker-*.pulse"))

        wait_for(lambda: all(map(ready, self.servers)), seconds=300, every=0.1)

    def close(self):
        running = [server for server in self.servers.values() if server.poll() is None]
        for server in running:
            server.terminate()
        for server in running:
            server.wait(60)


def listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@contextmanager
def s3_server(folder):
    """SeaweedFS with one bucket. Gives a client, and the variables that point a site at it."""
    needs(shutil.which("weed"), "An S3 server (weed, from conda-forge's seaweedfs)")
    ports = set()
    while len(ports) < 4:
        ports.add(free_ports())
    ports = dict(zip(("master", "volume", "filer", "s3"), ports, strict=True))
    variables = {
        "MLROUNDS_S3_BUCKET": "mlrounds",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3']}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "only for this test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "no_proxy": "127.0.0.1",
    }
    command = [
        *("weed", "server", "-s3", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *("-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=64"),
        *("-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"),
        *(f"-{part}.port={port}" for part, port in ports.items()),
        *(f"-{part}.port.grpc={port + 1}" for part, port in ports.items()),
    ]
    client = boto3.client(
        "s3",
        endpoint_url=variables["AWS_ENDPOINT_URL"],
        aws_access_key_id=variables["AWS_ACCESS_KEY_ID"],
        aws_secret_access_key=variables["AWS_SECRET_ACCESS_KEY"],
        region_name=variables["AWS_DEFAULT_REGION"],
        config=Config(proxies={}, retries={"total_max_attempts": 1}),
    )

    def takes_a_file():
        assert server.process.poll() is None, (folder / "log").read_text()
        with suppress(ClientError, BotoCoreError):
            client.create_bucket(Bucket="mlrounds")
        with suppress(ClientError, BotoCoreError):
            return client.put_object(Bucket="mlrounds", Key="ready", Body=b"ready")

    folder.mkdir()
    server = Program(folder / "log", *command, cwd=folder, env=os.environ | variables)
    with closing(server):
        wait_for(takes_a_file, every=0.2)
        yield client, variables
