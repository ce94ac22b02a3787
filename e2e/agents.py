"""How to point each agent at the mock model, start it, and spell its tools.

Nothing here names eddy's server or hooks: `eddy install` alone must put them in place.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from codex_trust import trust_hooks
from mock_model import Call, Json
from shop import BUG, FIX, QUERY

PORT = 18080
URL = f"http://127.0.0.1:{PORT}"
KEY = "made-up-key"


@dataclass(frozen=True, kw_only=True)
class Agent:
    start: str
    """The command that begins a conversation. The prompt is added to it."""
    resume: str
    """The command that carries on with the conversation `{id}`."""
    env: dict[str, str]
    files: dict[str, Json | str]
    """Its settings, by their path below the home folder."""
    moved_by: tuple[str, str]
    """A variable that moves those files, and the folder below home that it stands for."""
    shell: Callable[[str], Call]
    read: Callable[[str], Call]
    edit: Callable[[str], Call]
    recall: Call
    finish: Call | None = None
    """The call that ends a turn, in an agent that goes on until it is made."""
    shared_folder: str | None = None
    """A folder outside its home that it would share with other runs. It gets an empty one."""
    sign_in: str | None = None
    approve: Callable[[Path], None] | None = None
    """Does what the user is asked to do after an install, given the agent's folder."""
    resumes_in_terminal: bool = False
    takes_brief: bool = True


def codex_call(tool: str, arguments: Json | str) -> Call:
    """Codex's models reach every tool through a script."""
    return Call("exec", f"text(await tools.{tool}({json.dumps(arguments)}));")


def codex_patch(path: str) -> Call:
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{BUG}\n+{FIX}\n*** End Patch\n"
    return codex_call("apply_patch", patch)


CLAUDE = "claude --allowedTools=Bash,Read,Edit,mcp__eddy --permission-mode=manual"
CODEX = "codex exec --sandbox workspace-write"
CODEX_CONFIG = f"""\
# The mock model.
model_provider = "mock"
check_for_update_on_startup = false
[features]
daemon_updates = false
[analytics]
enabled = false
[feedback]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "{URL}/v1"
env_key = "MOCK_KEY"
"""
NO_TELEMETRY = {"privacy": {"usageStatisticsEnabled": False}, "telemetry": {"enabled": False}}

AGENTS = {
    "claude": Agent(
        start=f"{CLAUDE} -p",
        resume=f"{CLAUDE} --resume {{id}} -p",
        env={
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": KEY,
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        },
        files={".claude/settings.json": {"cleanupPeriodDays": 90}},
        moved_by=("CLAUDE_CONFIG_DIR", ".claude"),
        shell=lambda line: Call("Bash", {"command": line}),
        read=lambda path: Call("Read", {"file_path": path}),
        edit=lambda path: Call("Edit", {"file_path": path, "old_string": BUG, "new_string": FIX}),
        recall=Call("mcp__eddy__recall", QUERY),
    ),
    "codex": Agent(
        start=CODEX,
        resume=f"{CODEX} resume {{id}}",
        env={"MOCK_KEY": KEY},
        files={".codex/config.toml": CODEX_CONFIG},
        moved_by=("CODEX_HOME", ".codex"),
        shell=lambda line: codex_call("exec_command", {"cmd": line}),
        read=lambda path: codex_call("exec_command", {"cmd": f"cat {path}"}),
        edit=codex_patch,
        recall=codex_call("mcp__eddy__recall", QUERY),
        shared_folder="/tmp/codex-daemon-0",
        approve=trust_hooks,
    ),
    "gemini": Agent(
        start="gemini --yolo -p",
        resume="gemini --yolo --resume {id} -p",
        env={"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY, "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        files={
            ".gemini/settings.json": {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "model": {"name": "flash"},
                **NO_TELEMETRY,
            }
        },
        moved_by=("GEMINI_CLI_HOME", "."),
        shell=lambda line: Call("run_shell_command", {"command": line}),
        read=lambda path: Call("read_file", {"file_path": path}),
        edit=lambda path: Call(
            "replace", {"file_path": path, "instruction": "Add.", "old_string": BUG, "new_string": FIX}
        ),
        recall=Call("mcp_eddy_recall", QUERY),
    ),
    "qwen": Agent(
        start="qwen --yolo",
        resume="qwen --yolo --resume {id}",
        env={"OPENAI_BASE_URL": f"{URL}/v1", "OPENAI_API_KEY": KEY, "OPENAI_MODEL": "mock"},
        files={
            ".qwen/settings.json": {
                "security": {"auth": {"selectedType": "openai"}},
                "general": {"enableAutoUpdate": False},
                **NO_TELEMETRY,
            }
        },
        moved_by=("QWEN_HOME", ".qwen"),
        shell=lambda line: Call("run_shell_command", {"command": line}),
        read=lambda path: Call("read_file", {"file_path": path}),
        edit=lambda path: Call("edit", {"file_path": path, "old_string": BUG, "new_string": FIX}),
        recall=Call("mcp__eddy__recall", QUERY),
    ),
    "copilot": Agent(
        start="copilot --allow-all-tools -p",
        resume="copilot --allow-all-tools --resume={id} -p",
        env={
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "mock",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        },
        files={".copilot/settings.json": {}},
        moved_by=("COPILOT_HOME", ".copilot"),
        shell=lambda line: Call("bash", {"command": line, "description": "Run it"}),
        read=lambda path: Call("view", {"path": path}),
        edit=lambda path: Call("edit", {"path": path, "old_str": BUG, "new_str": FIX}),
        recall=Call("eddy-recall", QUERY),
    ),
    "opencode": Agent(
        start="opencode run",
        resume="opencode run --session {id}",
        env={
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            # With any plug-in, it tries npm at each start, for over a minute if there is no network.
            "npm_config_offline": "true",
        },
        files={
            ".config/opencode/opencode.json": {
                "$schema": "https://opencode.ai/config.json",
                "autoupdate": False,
                "share": "disabled",
                "model": "mock/mock",
                "enabled_providers": ["mock"],
                "provider": {
                    "mock": {
                        "npm": "@ai-sdk/openai-compatible",
                        "options": {"baseURL": f"{URL}/v1", "apiKey": KEY},
                        "models": {"mock": {}},
                    }
                },
            }
        },
        moved_by=("XDG_CONFIG_HOME", ".config"),
        shell=lambda line: Call("bash", {"command": line, "description": "Run it"}),
        read=lambda path: Call("read", {"filePath": path}),
        edit=lambda path: Call("edit", {"filePath": path, "oldString": BUG, "newString": FIX}),
        recall=Call("eddy_recall", QUERY),
    ),
    "cline": Agent(
        start="cline --auto-approve true",
        resume="cline --auto-approve true --id {id}",
        env={"CLINE_NO_AUTO_UPDATE": "1"},
        files={
            ".cline/data/settings/global-settings.json": {"telemetryOptOut": True, "autoUpdateEnabled": False}
        },
        moved_by=("CLINE_DIR", ".cline"),
        shell=lambda line: Call("run_commands", {"commands": [line]}),
        read=lambda path: Call("read_files", {"files": [{"path": path}]}),
        edit=lambda path: Call("editor", {"path": path, "old_text": BUG, "new_text": FIX}),
        recall=Call("eddy__recall", QUERY),
        finish=Call("submit_and_exit", {"summary": "The work that was asked for is done.", "verified": True}),
        sign_in=f"cline auth -p openai-compatible -k {KEY} -m mock -b {URL}/v1",
        resumes_in_terminal=True,
        takes_brief=False,
    ),
}
