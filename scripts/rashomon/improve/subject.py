"""What `improve` starts from when there is no skill yet."""

from __future__ import annotations

import os

from rashomon.authoring.lint_fields import is_skill_name
from rashomon.errors import UserError
from rashomon.instructions.skill import SKILL_FILE, Skill
from rashomon.model.arm import SKILLS, Arm
from rashomon.model.task import File
from rashomon.subjects.skill import skill_arm
from rashomon.subjects.subject import Subject
from rashomon.workspace.checkout import Checkout

# No lesson is known yet, so the description has to suit any task.
_DESCRIPTION = "The conventions and known pitfalls of this project. Use before starting any task in it."


def new_skill_subject(checkout: Checkout, name: str, force_load: bool) -> Subject:
    if not is_skill_name(name):
        raise UserError(
            f"{name!r} cannot name a skill. Use small letters, digits and hyphens, as in tide-table."
        )
    folder = f"{SKILLS}/{name}"
    if os.path.lexists(checkout.root / folder):
        raise UserError(f"There is a skill at {folder} already. Improve it with `rashomon improve {folder}`.")
    page = File(SKILL_FILE, f'---\nname: "{name}"\ndescription: {_DESCRIPTION}\n---\n')
    candidate = skill_arm(Arm(folder), Skill(name, (page,)), folder, name, force_load)
    return Subject("skill", name, Arm("no skill"), candidate, checkout.root / folder)
