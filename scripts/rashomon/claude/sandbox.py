"""Claude Code's sandbox: whether this machine has it, and the files that it leaves about."""

from __future__ import annotations

import shutil
import sys
from pathlib import Path

from rashomon.system.process import capture

# The sandbox mounts placeholders over these while a command runs, and `git add -A` chokes on them.
PLACEHOLDERS = (
    *(".bash_profile", ".bashrc", ".gitconfig", ".gitmodules", ".idea", ".mcp.json", ".profile"),
    *(".ripgreprc", ".vscode", ".zprofile", ".zshrc"),
    *(f".claude/{name}" for name in ("agents", "commands", "hooks", "launch.json", "loop.md", "routines")),
    *(f".claude/{name}" for name in ("output-styles", "scheduled_tasks.json", "skills", "workflows")),
    *(".claude/settings.json", ".claude/settings.local.json"),
)
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")  # on in Ubuntu 24.04
_APPARMOR_REMEDY = (
    "AppArmor keeps bubblewrap from creating namespaces. As root, save `abi <abi/4.0>, profile bwrap "
    "/usr/bin/bwrap flags=(unconfined) { userns, }` as /etc/apparmor.d/bwrap and run "
    "`systemctl reload apparmor`"
)


def sandbox_problem() -> str | None:
    """Why trials cannot be sandboxed here, if they cannot."""
    if sys.platform == "darwin":
        return None if shutil.which("sandbox-exec") else "sandbox-exec is missing"
    if sys.platform != "linux":
        return "Claude Code has no sandbox on this system"
    if not (shutil.which("bwrap") and shutil.which("socat")):
        return "install bubblewrap and socat to get one"
    isolated = ["--unshare-net", "--unshare-pid", "--ro-bind", "/", "/", "--proc", "/proc"]
    if capture(["bwrap", *isolated, "echo", "ok"]) != "ok":
        restricted = _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_bytes().strip() == b"1"
        return _APPARMOR_REMEDY if restricted else "bubblewrap cannot create namespaces here"
    return None
