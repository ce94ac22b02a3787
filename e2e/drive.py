"""Installs eddy in a real agent, and takes that agent through the scripted conversations.

The agent gets a throwaway home, a made-up key and none of the caller's variables. It runs in
network and process namespaces of its own, so it reaches only the mock model, and nothing outlives
the run. FOLDER gets the home, each phase's output, and what the model was sent.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pexpect

import shop
from agents import AGENTS, PORT
from mock_model import MockModel
from rig import PROMPTS, Rig, contents

PHASE_TIMEOUT_SECONDS = 120


def make_home(rig: Rig) -> None:
    files = {rig.project / name: text for name, text in shop.FILES.items()}
    for name, settings in rig.agent.files.items():
        text = settings if isinstance(settings, str) else json.dumps(settings, indent=2)
        files[rig.settings_root / name] = text
    # Codex runs commands in a login shell, which resets the PATH.
    files[rig.home / ".profile"] = f"PATH={shlex.quote(os.environ['PATH'])}\n"
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    Path(os.environ["TMPDIR"]).mkdir()

    os.chdir(rig.project)
    run("git init -qb main")
    run("git add .")
    run("git -c user.name=Test -c user.email=test@example.com commit -qm Start")
    if rig.agent.sign_in:
        run(rig.agent.sign_in)


def run(line: str) -> None:
    subprocess.run(shlex.split(line), stdin=subprocess.DEVNULL, check=True, timeout=PHASE_TIMEOUT_SECONDS)


def install(rig: Rig) -> None:
    paths = [step["path"] for step in rig.eddy("install", "--dry-run")["steps"]]
    rig.save("files-before", contents(paths))
    rig.save("install", rig.eddy("install"))
    rig.save("files-installed", contents(paths))
    if rig.agent.approve:
        rig.agent.approve(rig.agent_folder)


def add_earlier_conversation(rig: Rig) -> None:
    """Tells eddy of it as Cascade's hooks would."""
    for action, info in [
        ("pre_user_prompt", {"user_prompt": shop.EARLIER_PROMPT}),
        ("post_cascade_response", {"response": shop.EARLIER_REPLY}),
    ]:
        event = {"agent_action_name": action, "trajectory_id": "earlier", "tool_info": info}
        subprocess.run(["eddy", "hook"], input=json.dumps(event), text=True, check=True)
    rig.eddy("index")


def converse(rig: Rig, model: MockModel, phase: str) -> None:
    command = rig.agent.start
    if phase == "again":
        (rig.project / shop.SOURCE).write_text(shop.FILES[shop.SOURCE])  # The bug is back.
    elif phase == "resume":
        command = rig.agent.resume.format(id=rig.conversations()[-1]["id"])
    output = rig.folder / f"{phase}.out"
    model.play(rig.script(phase), rig.request_log(phase))
    if phase == "resume" and rig.agent.resumes_in_terminal:
        exit_code = resume_in_terminal(command, output, model)
    else:
        with output.open("w") as file:
            argv = [*shlex.split(command), PROMPTS[phase]]
            exit_code = subprocess.call(
                argv, stdin=subprocess.DEVNULL, stdout=file, stderr=file, timeout=PHASE_TIMEOUT_SECONDS
            )
    if exit_code != 0 or model.script:
        sys.exit(f"{phase}: exit code {exit_code}, {len(model.script)} turns unused\n{output.read_text()}")


def resume_in_terminal(command: str, output: Path, model: MockModel) -> int:
    """Types the prompt once the earlier one is on the screen, and quits after the answer."""
    answer = model.script[-1].text
    with output.open("wb") as screen:
        agent = pexpect.spawn(command, timeout=PHASE_TIMEOUT_SECONDS, dimensions=(60, 120), logfile=screen)
        agent.expect_exact(PROMPTS["again"])
        agent.send(PROMPTS["resume"])
        # Only what has changed is drawn, so no more than a word is sure to come in one piece.
        agent.expect_exact(PROMPTS["resume"].split()[-1])
        agent.send("\r")
        agent.expect_exact(answer.split()[-1])
        agent.send("/quit")
        agent.expect_exact("quit")
        agent.send("\r")
        agent.expect(pexpect.EOF)
        return agent.wait()


def isolated(rig: Rig) -> list[str]:
    """The command that runs this script again as process 1 of new namespaces."""
    unshare = ["unshare", "--net", "--pid", "--mount-proc", "--kill-child"]
    if os.geteuid() != 0:
        unshare.append("--map-root-user")
    arguments = [str(rig.programs), rig.name, str(rig.folder), *(["--moved"] if rig.is_moved else [])]
    return [*unshare, sys.executable, "-B", str(Path(__file__).resolve()), "--isolated", *arguments]


def drive(rig: Rig) -> None:
    """Runs all phases, and raises if one fails."""
    subprocess.run(isolated(rig), env=rig.environment(), check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the folder with the agents, node and eddy")
    parser.add_argument("agent", choices=AGENTS)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("--moved", action="store_true", help="move eddy's and the agent's folders")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    rig = Rig(args.agent, args.programs.resolve(), args.folder.resolve(), args.moved)
    if not args.isolated:
        drive(rig)
        return

    assert os.getpid() == 1, "an agent must not run outside its namespaces"
    run("ip link set lo up")
    if folder := rig.agent.shared_folder:
        Path(folder).mkdir(mode=0o700, exist_ok=True)
        run(f"mount -t tmpfs -o mode=0700 tmpfs {folder}")
    model = MockModel(PORT)
    make_home(rig)
    install(rig)
    add_earlier_conversation(rig)
    for phase in PROMPTS:
        converse(rig, model, phase)


if __name__ == "__main__":
    main()
