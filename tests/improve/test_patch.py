"""The patch makes of the author's files what was tested."""

from rashomon.improve.edits import Edit, all_applied, with_pages
from rashomon.improve.patch import patch_folder, proposal_patch
from rashomon.instructions.skill import read_skill
from rashomon.model.manifest import Manifest, Settings
from rashomon.model.task import Suite
from rashomon.runner.before.start import without_secrets
from rashomon.subjects.pages import pages_of
from rashomon.subjects.skill import skill_subject
from rashomon.system.secrets import Secrets
from rashomon.workspace.checkout import read_checkout
from support import skill_text

TOKEN = "made-up-Zx81-token"


def test_it_applies_through_links_and_near_a_secret(world):
    skill, shared = world.repo / "skills/tides", world.home / "ports.md"
    world.write({"skills/tides/SKILL.md": skill_text(f"Give feet.\n```\nexport PORT_TOKEN={TOKEN}\n```")})
    shared.write_text("Dover has two gauges.\n")
    (skill / "ports.md").symlink_to(shared)
    (skill / "readme.md").symlink_to("SKILL.md")
    subject = skill_subject(read_checkout(world.repo), skill)
    secrets = Secrets([("PORT_TOKEN", TOKEN)])
    arm = without_secrets(subject.candidate, secrets)
    places = {"source": str(skill), "repository": str(world.repo)}
    manifest = Manifest(
        "improve", "tides", subject.baseline, arm, Suite(), Settings(), revision=True, **places
    )

    edits = [Edit("Give feet.", "Give metres."), Edit("two gauges", "one gauge"), Edit("", "Name the datum.")]
    proposal = with_pages(arm, all_applied(pages_of(arm), edits), "the proposal")
    (world.tmp / "patch").write_bytes(proposal_patch(manifest, proposal))
    world.git("apply", world.tmp / "patch", cwd=patch_folder(manifest))
    tested = {name: secrets.reveal(file.text) for name, file in proposal.named_files.items()}
    assert {file.path: file.text for file in read_skill(skill).files} == tested
    assert tested["readme.md"].endswith(f"metres.\n```\nexport PORT_TOKEN={TOKEN}\n```\n\nName the datum.\n")
    assert shared.read_text() == "Dover has one gauge.\n"
