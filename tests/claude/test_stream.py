"""Reading what was said and what was refused from Claude Code's events."""

import json

from rashomon.claude.stream import Denial, Stream
from rashomon.files import MEGABYTE


def says(text, **rest):
    return {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}, **rest}


def runs(name, output, failed=False):
    use = {"type": "tool_use", "id": name, "name": "Bash", "input": {}}
    returned = {"type": "tool_result", "tool_use_id": name, "content": output, "is_error": failed}
    return {"type": "assistant", "message": {"content": [use]}}, {
        "type": "user",
        "message": {"content": [returned]},
    }


def ends(text, *denied):
    denials = [{"tool_name": "Bash", "tool_use_id": name} for name in denied]
    return {"type": "result", "result": text, "permission_denials": denials}


def read(*events):
    stream = Stream()
    for event in events:
        stream.feed(json.dumps(event))
    return stream


def test_the_answer_is_the_last_words_of_each_turn_and_no_subagents():
    first = (
        says("Looking."),
        *runs("a", ""),
        says("4 m."),
        says("Mine.", parent_tool_use_id="a"),
        ends("4 m."),
    )
    stream = read(*first, says("Tests passed too."), ends("Tests passed too."))
    assert [(m.text, m.closing) for m in stream.messages[:2]] == [("Looking.", False), ("4 m.", True)]
    assert stream.answer == "4 m.\n\nTests passed too."


def test_a_turn_that_is_cut_short_answers_with_its_last_words_and_never_with_an_error():
    failed = {**ends("API Error: 500"), "is_error": True}
    assert (
        read(says("Half."), *runs("a", ""), says("API Error: 500", error="server_error"), failed).answer
        == "Half."
    )


def test_endless_narration_is_shortened_and_the_answer_after_it_is_not():
    remarks = [event for n in range(50) for event in (says("x" * 100_000), *runs(str(n), ""))]
    stream = read(*remarks, says("y" * 100_000), ends("y" * 100_000))
    assert stream.answer == "y" * 100_000
    assert sum(len(message.text) for message in stream.messages) < 1.2 * MEGABYTE


def test_the_ends_of_each_output_and_the_denials_of_every_turn_are_kept_by_step():
    late = "fine\n" * 2000 + "<sandbox_violations>deny example.com"
    first = (*runs("a", "ok"), *runs("b", "no" * 5000, failed=True), ends("", "b"))
    stream = read(*first, *runs("c", late), *runs("d", "no", failed=True), ends("", "d"))
    assert [step.failed for step in stream.steps] == [False, True, False, True]
    assert stream.steps[2].output.startswith("fine") and stream.steps[2].output.endswith("deny example.com")
    assert max(len(step.output) for step in stream.steps) <= 2010
    assert stream.denials == [Denial("Bash", 1), Denial("Bash", 3)]
