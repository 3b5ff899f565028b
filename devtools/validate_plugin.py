"""`claude plugin validate --strict` on the marketplace and the plugin, in a scratch world."""

from __future__ import annotations

import sys

from devtools.world import ROOT, scratch_world


def main() -> int:
    with scratch_world() as world:
        for name in ("marketplace.json", "plugin.json"):
            done = world.run("claude", "plugin", "validate", "--strict", ROOT / ".claude-plugin" / name)
            print(done.stdout + done.stderr)
            if done.returncode:
                return done.returncode
    return 0


if __name__ == "__main__":
    sys.exit(main())
