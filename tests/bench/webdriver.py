"""Just enough WebDriver to drive the real window on a display of its own."""

import json
import os
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

KEYS = {"enter": "\ue007", "ctrl": "\ue009", "end": "\ue010"}
PATIENCE_SECONDS = 600

_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Session:
    def __init__(self, url: str) -> None:
        self.url = url

    def send(self, path: str, body: object = None, method: str = "POST") -> Any:
        data = None if body is None else json.dumps(body).encode()
        with _direct.open(urllib.request.Request(self.url + path, data, method=method)) as response:
            return json.load(response)["value"]

    def script(self, script: str) -> Any:
        return self.send("/execute/sync", {"script": script, "args": []})

    def until(self, condition: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.script(f"return !!({condition})"):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{condition}\n{self.script('return document.body.innerText')}")
            time.sleep(0.05)

    def sees(self, text: str) -> None:
        self.until(f"document.body.innerText.includes({json.dumps(text)})")

    def press(self, chord: str) -> None:
        keys = [KEYS.get(name, name) for name in chord.split("+")]
        self._keys([("keyDown", key) for key in keys] + [("keyUp", key) for key in reversed(keys)])

    def type(self, text: str) -> None:
        self._keys([(move, key) for key in text for move in ("keyDown", "keyUp")])

    def _keys(self, moves: list[tuple[str, str]]) -> None:
        actions = [{"type": move, "value": key} for move, key in moves]
        self.send("/actions", {"actions": [{"type": "key", "id": "keyboard", "actions": actions}]})


@contextmanager
def _running(command: Sequence[str], env: Mapping[str, str]) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def desktop(variables: Mapping[str, str]) -> Iterator[tuple[Session, int]]:
    """A WebDriver server and its process id. The programs that it starts get `variables`."""
    with ExitStack() as stack:
        xvfb = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"]
        display = stack.enter_context(_running(xvfb, os.environ)).stdout
        assert display is not None
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        env = {
            **os.environ,
            **variables,
            "DISPLAY": f":{int(display.readline())}",
            "TAURI_WEBVIEW_AUTOMATION": "true",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
            "NO_AT_BRIDGE": "1",
        }
        driver = stack.enter_context(_running(["WebKitWebDriver", f"--port={port}"], env))
        while driver.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        yield Session(f"http://127.0.0.1:{port}/session"), driver.pid


@contextmanager
def window(server: Session, program: str, *arguments: str) -> Iterator[Session]:
    options = {"webkitgtk:browserOptions": {"binary": program, "args": arguments}}
    session = Session(f"{server.url}/{server.send('', {'capabilities': {'alwaysMatch': options}})['sessionId']}")
    try:
        yield session
    finally:
        session.send("", method="DELETE")
