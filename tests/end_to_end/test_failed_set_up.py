"""What a user is told, and can do, when the set-up fails."""

from pathlib import Path

from support import FAST, SKILL, add_skill


def test_the_whole_output_is_kept_redacted_and_a_mended_machine_can_resume(world):
    add_skill(world)
    token, mended = "ghp_" + "a1B2c3D4e5F6" * 3, world.folder / "mended"
    (world.folder / "noise").write_text(f"the cause {token}\n" + "originates from a subprocess\n" * 5000)
    setup = f"test -e '{mended}' || {{ cat '{world.folder / 'noise'}'; exit 1; }}"
    result = world.json("skill", SKILL, "--setup", setup, "--pairs", 1, *FAST)
    log = Path(result["run"]) / "setup.log"
    assert str(log) in result["reason"] and "needs a new run" in result["next_step"]
    assert result["reason"].partition("…")[2].split()[0] in ("originates", "from", "a", "subprocess")
    assert log.read_text().startswith("the cause ") and token not in log.read_text()
    mended.touch()
    assert world.json("resume", "latest")["pairs"]["valid"] == 1
