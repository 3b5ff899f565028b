from dataclasses import replace

import pytest

from rashomon.errors import UserError
from rashomon.model.task import HiddenTests, Suite, Task
from rashomon.subjects.prompt import prompt_task

MINED = Task(
    "fix", "Fix it.", start="abc", hidden_tests=HiddenTests("def", ("test_a.py",)), replies=("Yes.",)
)


def test_a_prompt_starts_where_the_suites_checks_were_written_for():
    assert prompt_task(Suite((MINED,)), "Mend it.") == replace(MINED, id="prompt", prompt="Mend it.")


def test_tasks_from_different_commits_cannot_be_one_prompt():
    with pytest.raises(UserError, match="differ in `start`"):
        prompt_task(Suite((MINED, replace(MINED, id="other", start="123"))), "Mend it.")
