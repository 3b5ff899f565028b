import shutil
import sys

import pytest

from devtools.world import LAUNCHER
from plugin_support import bare_python, publish
from support import SKILL, add_skill, agent


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout_it_runs_a_whole_evaluation(world, source):
    published, venv = publish(world), bare_python(world, "venv")
    package = f"git+{published.as_uri()}"
    if source == "wheel":
        world.run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", world.folder, published)
        (package,) = world.folder.glob("rashomon-*.whl")
    done = world.run(venv / "python", "-m", "pip", "install", package)
    assert done.returncode == 0, done.stderr
    shutil.rmtree(published)
    add_skill(world, checks=())
    world.model.script = agent()
    done = world.run(venv / "rashomon", "skill", SKILL, "--pairs", 2, "--no-sandbox")
    assert done.returncode == 0 and "the judge prefers the candidate in both orders" in done.stdout, (
        done.stderr
    )
    assert all("Result A" in request.system for request in world.model.requests if request.is_judge)


def test_the_launcher_says_what_to_do_when_it_cannot_install_its_dependencies(world):
    world.run(sys.executable, "-m", "venv", "--without-pip", world.folder / "bare")
    done = world.run(world.folder / "bare/bin/python", LAUNCHER, "doctor")
    assert done.returncode == 2 and "Install pyyaml and jsonschema" in done.stderr
    assert list(world.home.glob(".cache/rashomon/*")) == []
