"""Stands in for a user who trusts the hooks in Codex's review."""

import json
import subprocess
from pathlib import Path

from mock_model import Json


def trust_hooks(codex_home: Path) -> None:
    """Asks Codex for the key and hash of each hook, and saves them as its own review does."""
    with subprocess.Popen(
        ["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as server:

        def ask(method: str, params: Json) -> Json:
            assert server.stdin and server.stdout
            request = {"id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            answers = (answer for answer in map(json.loads, server.stdout) if answer.get("id") == method)
            result: Json = next(answers)["result"]
            return result

        ask("initialize", {"clientInfo": {"name": "e2e", "version": "1"}})
        (listing,) = ask("hooks/list", {"cwds": [str(Path.cwd())]})["data"]

    assert not listing["warnings"] and not listing["errors"], listing
    with (codex_home / "config.toml").open("a") as config:
        for hook in listing["hooks"]:
            config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')
