"""A throwaway home for one agent, the conversations that are held in it, and what they leave behind."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import shop
from agents import AGENTS, Agent
from mock_model import Json, Turn

# The first two phases each begin a conversation. The third carries on with the second.
PROMPTS = {
    "job": "The adder test fails. Please mend it.",
    "again": "See whether the checks pass.",
    "resume": "Now say what is left to do.",
}


@dataclass(frozen=True)
class Rig:
    name: str
    """The agent's name in eddy."""
    programs: Path
    """The folder that holds the agents, `node` and `eddy`."""
    folder: Path
    is_moved: bool
    """Whether variables move the folders of eddy and of the agent."""

    @property
    def agent(self) -> Agent:
        return AGENTS[self.name]

    @property
    def home(self) -> Path:
        return self.folder / "home"

    @property
    def project(self) -> Path:
        return self.home / "shop"

    @property
    def settings_root(self) -> Path:
        """The folder that the agent's `files` lie below."""
        return self.home / "moved" if self.is_moved else self.home

    @property
    def agent_folder(self) -> Path:
        return self.settings_root / self.agent.moved_by[1]

    def environment(self) -> dict[str, str]:
        """All variables that eddy and the agent get."""
        variables = self.agent.env | {
            "HOME": str(self.home),
            "TMPDIR": str(self.folder / "tmp"),
            "PATH": f"{self.programs}:/usr/bin:/bin:/usr/sbin",
            "SHELL": "/bin/bash",
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
        }
        if self.is_moved:
            variables[self.agent.moved_by[0]] = str(self.agent_folder)
            variables["EDDY_HOME"] = str(self.home / "eddy's data")
        return variables

    def script(self, phase: str) -> list[Turn]:
        """What the model answers in a phase."""
        agent, source = self.agent, str(self.project / shop.SOURCE)
        return {
            "job": [
                Turn("I will run the test first.", agent.shell(shop.TEST), thinking="See it fail first."),
                Turn(call=agent.read(source)),
                Turn(call=agent.edit(source)),
                Turn(call=agent.shell(shop.TEST)),
                Turn(call=agent.recall),
                Turn("The adder subtracted. All tests pass now.", agent.finish),
            ],
            "again": [Turn(call=agent.shell(shop.TEST)), Turn("The test fails.", agent.finish)],
            # In a terminal, an agent waits for the user without a call that ends its turn.
            "resume": [
                Turn("The adder is left to mend.", None if agent.resumes_in_terminal else agent.finish)
            ],
        }[phase]

    def eddy(self, *args: str, stdin: str = "") -> Json:
        """Runs a command that must succeed, and gives its JSON."""
        done = subprocess.run(
            ["eddy", "--json", *args],
            cwd=self.project,
            env=self.environment(),
            input=stdin,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        output: Json = json.loads(done.stdout or "{}")
        return output

    def conversations(self) -> list[Json]:
        """The agent's conversations as eddy reads them, the oldest first."""
        listed = self.eddy("last", "--agent", self.name, "-n", "10")["conversations"]
        return [self.eddy("show", conversation["id"]) for conversation in reversed(listed)]

    def request_log(self, phase: str) -> Path:
        return self.folder / f"{phase}.requests.jsonl"

    def requests(self, phase: str) -> list[str]:
        """What the model was sent in a phase, as JSON."""
        return self.request_log(phase).read_text().splitlines()

    def save(self, name: str, value: Json) -> None:
        (self.folder / f"{name}.json").write_text(json.dumps(value, indent=2))

    def saved(self, name: str) -> Json:
        value: Json = json.loads((self.folder / f"{name}.json").read_text())
        return value


def contents(paths: list[str]) -> Json:
    """The text of each file with its line endings as they are, or None if it is not there."""
    return {path: Path(path).read_bytes().decode() if Path(path).exists() else None for path in paths}
