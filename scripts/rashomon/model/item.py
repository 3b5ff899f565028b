"""An item: one of the things that an audit can keep or remove."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Optional

from rashomon.model.steps import Span
from rashomon.model.task import File

_CHARACTERS_IN_A_TOKEN = 4


class ItemKind(str, Enum):
    SKILL = "skill"
    SECTION = "section"


@dataclass(frozen=True)
class Item:
    name: str  # such as review, kit:review or CLAUDE.md#Testing
    kind: ItemKind
    span: Span  # in the arm's files. A skill goes by its SKILL.md, and takes its whole folder with it
    part: str  # the label of the part whose use means that the item reached the agent
    kept: bool = False  # by --keep-item
    size: int = 0  # characters of the section, or of SKILL.md
    always_sent: int = 0  # characters that it adds to every request
    no_room: bool = False  # the skill list shows it by name alone
    lint_errors: tuple[str, ...] = ()
    imports: bool = False  # the section brings other files in, whose text no arm holds
    batch: Optional[int] = None  # from 1; the probe writer reads the items of one batch together
    # The rest is for the patch, with paths from the folder where the patch is applied.
    source: str = ""  # the skill's folder, or the section's file
    links: tuple[File, ...] = ()  # the symbolic links at or below `source`, with their targets as text
    evals: tuple[File, ...] = ()  # the files of its folder that no arm holds, such as its suite

    @property
    def folder(self) -> str:
        return self.span.file.rpartition("/")[0]


def tokens(characters: int) -> int:
    """A rough count. Only the model's own tokenizer could give the true one."""
    return -(-characters // _CHARACTERS_IN_A_TOKEN)
