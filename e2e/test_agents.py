"""What must hold in each real agent after nothing but `eddy install`."""

import json
import tomllib
from collections.abc import Iterator
from pathlib import Path

import pytest

import shop
from agents import AGENTS
from drive import drive
from mock_model import CACHED, FRESH, OUTPUT, Json
from rig import PROMPTS, Rig, contents

PROGRAMS = Path(__file__).resolve().parent.parent / "target/e2e/bin"
# Codex alone keeps the user's variables from its MCP servers, so it also runs with moved folders.
RIGS = [*AGENTS, "codex-moved"]


@pytest.fixture(scope="module", params=RIGS)
def rig(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Rig:
    name, _, moved = request.param.partition("-")
    rig = Rig(name, PROGRAMS, tmp_path_factory.mktemp(request.param), is_moved=bool(moved))
    drive(rig)
    return rig


def steps(conversation: Json, kind: str) -> list[Json]:
    return [step for step in conversation["steps"] if step["kind"] == kind]


def settings(path: str, text: str | None) -> set[str]:
    """Each value of a JSON or TOML file, with the keys that lead to it."""

    def leaves(keys: str, value: object) -> Iterator[str]:
        if isinstance(value, dict):
            for key, member in value.items():
                yield from leaves(f"{keys}/{key}", member)
        else:
            yield f"{keys} = {value!r}"

    parse = tomllib.loads if path.endswith(".toml") else json.loads
    return set(leaves("", parse(text))) if text else set()


def test_the_brief_or_else_the_rule_reaches_the_model(rig: Rig) -> None:
    first = rig.requests("job")[0]
    assert (shop.RULE if rig.agent.takes_brief else "run `eddy brief --team`") in first


def test_recall_answers(rig: Rig) -> None:
    *_, before, after = rig.requests("job")
    assert after.count(shop.FACT) > before.count(shop.FACT)


def test_the_second_conversation_gets_the_cure_when_the_test_fails(rig: Rig) -> None:
    before, after = rig.requests("again")
    assert after.count(shop.FIX.strip()) == before.count(shop.FIX.strip()) + 1


def test_the_agent_resumes_with_one_brief(rig: Rig) -> None:
    (request,) = rig.requests("resume")
    assert PROMPTS["again"] in request
    assert PROMPTS["resume"] in request
    assert request.count(shop.RULE) == rig.requests("again")[-1].count(shop.RULE)


def test_eddy_reads_the_prompts_and_commands_of_the_script(rig: Rig) -> None:
    job, again = rig.conversations()
    assert [step["text"] for step in steps(job, "prompt")] == [PROMPTS["job"]]
    assert [step["text"] for step in steps(again, "prompt")] == [PROMPTS["again"], PROMPTS["resume"]]
    for conversation, exit_codes in [(job, [1, 0]), (again, [1])]:
        runs = [step for step in steps(conversation, "command") if step["command"] == shop.TEST]
        assert [run["exit_code"] for run in runs] == exit_codes
        assert conversation["project"] == str(rig.project)


def test_eddy_reads_the_diff_of_the_script(rig: Rig) -> None:
    (edit,) = steps(rig.conversations()[0], "edit")
    assert edit["path"] == str(rig.project / shop.SOURCE)
    changed = [line for line in edit["diff"].splitlines()[2:] if line.startswith(("-", "+"))]
    assert changed == [f"-{shop.BUG}", f"+{shop.FIX}"]


def test_eddy_reads_the_tokens_of_the_script(rig: Rig) -> None:
    for conversation, phases in zip(rig.conversations(), [["job"], ["again", "resume"]], strict=True):
        turns = sum(len(rig.script(phase)) for phase in phases)
        each = {"input_tokens": FRESH, "cache_read_tokens": CACHED, "output_tokens": OUTPUT}
        assert {key: conversation["usage"][key] for key in each} == {key: turns * each[key] for key in each}


def test_pushed_text_is_not_archived(rig: Rig) -> None:
    job, again = rig.conversations()
    assert shop.RULE not in str([step for step in job["steps"] if step["kind"] != "tool"])
    assert shop.RULE not in str(again)
    assert shop.FIX.strip() not in str(again)


def test_status_names_the_agent_and_no_problem(rig: Rig) -> None:
    status = rig.eddy("status")
    assert {capture["agent"] for capture in status["captures"]} == {"cascade", rig.name}
    assert status["log"] == []


def test_doctor_finds_no_drift_and_knows_when_hooks_are_trusted(rig: Rig) -> None:
    def awaits_trust(rows: list[Json]) -> bool:
        return any(row["what"] == "trust in the hooks" for row in rows)

    assert awaits_trust(rig.saved("install")["pending"]) == (rig.agent.approve is not None)
    assert not awaits_trust(rig.eddy("doctor")["installed"])


def test_uninstall_gives_back_every_byte(rig: Rig) -> None:
    before, installed = rig.saved("files-before"), rig.saved("files-installed")
    used = contents(list(before))
    rig.eddy("uninstall")
    uninstalled = contents(list(before))
    for path, text in uninstalled.items():
        if used[path] == installed[path]:
            assert text == before[path]
        else:
            # The agent has written to the file since. Only eddy's entries may be gone from it.
            eddys = settings(path, installed[path]) - settings(path, before[path])
            assert eddys and settings(path, text) == settings(path, used[path]) - eddys

    # The files as the agent left them come back exactly, too.
    rig.eddy("install")
    rig.eddy("uninstall")
    assert contents(list(before)) == uninstalled
    rig.eddy("install")
