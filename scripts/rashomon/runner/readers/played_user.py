"""A model that plays the user of one trial. It knows the task's `user` text and the talk, and no more."""

from __future__ import annotations

from rashomon.claude.stream import Stream
from rashomon.markdown import fenced
from rashomon.model.trial import Speaker
from rashomon.runner.agent.call import CutByAllowance
from rashomon.runner.agent.plain_call import CallRole, NoAnswer, plain_response, structured_reply
from rashomon.runner.readers.blinding import Blinding
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.terminal_text import both_ends

MOST_USER_TURNS = 12
_MESSAGE_LIMIT = 20_000
_TALK_LIMIT = 150_000
_NO_PREFERENCE = "I have nothing to add. Use your own judgment."
_ROLE = CallRole(
    "user",
    "played-user",
    {
        "type": "object",
        "properties": {"satisfied": {"type": "boolean"}, "message": {"type": "string"}},
        "required": ["satisfied", "message"],
    },
)


class PlayedUser:
    """Each method raises NoAnswer if the model fails twice in a row."""

    def __init__(self, env: TrialEnvironment) -> None:
        self._session, self._task = env.session, env.task
        arms = (*env.session.manifest.arms, env.arm)
        self._blinding = Blinding(arms, (), f"{env.task.prompt}\n{env.task.user}", "")
        self._turns, self._spent = 0, 0.0

    def next_message(self, stream: Stream, allowance: float | None) -> str:
        """Empty when the user ends the talk."""
        satisfied, message = self._consult(stream, "The assistant has ended its turn.", "", allowance)
        return "" if satisfied else message

    def answer(self, stream: Stream, question: str, allowance: float | None) -> str:
        return (
            self._consult(stream, "The assistant asks a question.", question, allowance)[1] or _NO_PREFERENCE
        )

    def objection(self, stream: Stream, plan: str, allowance: float | None) -> str:
        """Empty when the user approves."""
        satisfied, message = self._consult(stream, "The assistant proposes a plan.", plan, allowance)
        return "" if satisfied else message or "No."

    def _consult(self, stream: Stream, now: str, said: str, allowance: float | None) -> tuple[bool, str]:
        if self._turns == MOST_USER_TURNS:
            return True, ""
        self._turns += 1
        prompt = self._prompt(stream, now, said)
        try:
            return self._ask(stream, prompt, allowance)
        except NoAnswer:
            return self._ask(stream, prompt, allowance)

    def _ask(self, stream: Stream, prompt: str, allowance: float | None) -> tuple[bool, str]:
        # The trial holds its allowance while it waits, so a second one might never come: the two share it.
        left = None if allowance is None else allowance - (stream.cost or 0.0) - self._spent
        if left is not None and left <= 0:
            raise CutByAllowance
        response = plain_response(self._session, _ROLE, prompt, left)
        self._spent += response.stream.cost or 0.0
        reply = structured_reply(response)
        return bool(reply["satisfied"]), str(reply["message"]).strip()[:_MESSAGE_LIMIT]

    def _prompt(self, stream: Stream, now: str, said: str) -> str:
        talk = [
            f"## You\n\n{fenced(message.text)}"
            if message.speaker is Speaker.USER
            else f"## The assistant\n\n{self._shown(message.text)}"
            for message in self._blinding.messages(stream.messages)
        ]
        while sum(map(len, talk)) > _TALK_LIMIT:
            del talk[0]
        parts = ["# Your notes", fenced(self._task.user), "# Your request", fenced(self._task.prompt)]
        parts += ["# The conversation since", *talk, "# Now", now, *([self._shown(said)] if said else [])]
        return "\n\n".join(parts)

    def _shown(self, text: str) -> str:
        """A long message keeps its end, where a question would be."""
        return fenced(self._blinding.prose(both_ends(text, _MESSAGE_LIMIT)))
