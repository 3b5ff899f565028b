"""`python -m devtools.screenshots`: remake docs/report.png from a run of the scripted demo."""

from __future__ import annotations

import shutil

from devtools import harbour
from devtools.browser import chromium
from devtools.world import ROOT, scratch_world

IMAGE = ROOT / "docs" / "report.png"
SKILL = "release-notes"
WIDTH = 1180
LABEL = "Scripted demo: the replies and costs come from a script, not from a real model."
_ADD_LABEL = """label => {
    const banner = document.createElement("p");
    banner.textContent = label;
    banner.style.cssText = `margin: -28px -28px 22px; padding: 8px; text-align: center; font-weight: 600;
        background: var(--ink); color: var(--card)`;
    document.body.prepend(banner);
}"""


def main() -> None:
    with scratch_world() as world:
        world.model.script = harbour.script
        harbour.install_project(world)
        # Inside the project, so that the page shows no path of the machine that took the picture.
        skill = world.repo / ".claude" / "skills" / SKILL
        shutil.copytree(harbour.EXAMPLES / "skills" / SKILL, skill)
        result = world.json("skill", skill, "--suite", harbour.EXAMPLES / "suite.yaml", "--seed", 1)
        if "report" not in result:
            raise SystemExit(result["stderr"])
        with chromium() as browser:
            page = browser.new_page(viewport={"width": WIDTH, "height": 800}, device_scale_factor=1.5)
            page.goto(f"file://{result['report']}")
            page.evaluate(_ADD_LABEL, LABEL)
            height = page.evaluate("document.querySelector('.support').getBoundingClientRect().bottom") + 26
            page.screenshot(
                path=IMAGE, full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": height}
            )
    print(f"Wrote {IMAGE}")


if __name__ == "__main__":
    main()
