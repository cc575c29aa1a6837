import argparse
import sys
from collections.abc import Callable

from gunicorn.app.base import BaseApplication

from diagnostics.errors import Refused
from serving.export.standalone import options
from serving.export.standalone.starting import load_model, prepare
from serving.predict.handler import application


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, host: str, port: int, workers: int) -> None:
        self._chosen = {
            "bind": f"{host}:{port}",
            "workers": workers,
            "worker_class": "serving.predict.worker.Worker",
            "threads": 16,
            "timeout": 120,
            # Docker kills a container ten seconds after asking it to stop.
            "graceful_timeout": 8,
            "control_socket_disable": True,
            # A worker takes no request before this, so /healthz passes only with a working model.
            "post_worker_init": lambda worker: load_model(),
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._chosen.items():
            self.cfg.set(name, value)

    def load(self) -> Callable[..., list[bytes]]:
        return application


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve the model in this folder.")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
    parser.add_argument("--check", action="store_true", help="compile, load the model and stop")
    chosen = parser.parse_args()
    try:
        server = Server(chosen.host, options.port(), options.workers())
        prepare()
        if chosen.check:
            load_model()
        else:
            server.run()
    except Refused as refusal:
        sys.exit(refusal.message)


if __name__ == "__main__":
    main()
