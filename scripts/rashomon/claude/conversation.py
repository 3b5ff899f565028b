"""What the main agent and the user say to each other in a trial, kept within a size."""

from __future__ import annotations

from dataclasses import replace

from rashomon.files import MEGABYTE
from rashomon.model.trial import Message, Speaker

ANSWER_LIMIT = MEGABYTE
# Once this much is kept, a remark on the way to the answer keeps only its start.
_REMARKS_LIMIT = MEGABYTE
_SHORT_REMARK = 200


class Conversation:
    def __init__(self) -> None:
        self._said: list[Message] = []
        self._size = 0
        self._last_words = 0  # the index at which the agent's latest unbroken stretch of text begins
        self._interrupted = True

    def agent_said(self, text: str, closes: bool = True) -> None:
        """With `closes` off, these cannot be the last words of the turn."""
        if not text.strip():
            return
        if self._interrupted:
            self._shorten_remarks()
            self._last_words, self._interrupted = len(self._said), False
        self._said.append(Message(Speaker.AGENT, _bounded(text)))
        self._size += len(text)
        if not closes:
            self._last_words = len(self._said)

    def agent_acted(self) -> None:
        self._interrupted = True

    def user_said(self, text: str) -> None:
        """An answer to a question tool comes in the middle of a turn, so this closes nothing."""
        self._said.append(Message(Speaker.USER, _bounded(text)))
        self._interrupted = True

    def end_turn(self, final_text: str) -> None:
        """`final_text` is the turn's result. A command can give one without a message from the model."""
        if not any(message.speaker is Speaker.AGENT for message in self._said[self._last_words :]):
            self.agent_said(final_text)
        self._said = self.messages
        self._last_words, self._interrupted = len(self._said), True

    @property
    def messages(self) -> list[Message]:
        """A turn that was cut short closes with its last words too."""
        last = [replace(m, closing=m.speaker is Speaker.AGENT) for m in self._said[self._last_words :]]
        return [*self._said[: self._last_words], *last]

    @property
    def answer(self) -> str:
        return _bounded("\n\n".join(message.text for message in self.messages if message.closing))

    def _shorten_remarks(self) -> None:
        for index in range(self._last_words, len(self._said)):
            remark = self._said[index]
            if self._size > _REMARKS_LIMIT and len(remark.text) > _SHORT_REMARK:
                self._said[index] = replace(remark, text=f"{remark.text[:_SHORT_REMARK]} [cut]")


def _bounded(text: str) -> str:
    return text if len(text) <= ANSWER_LIMIT else f"{text[:ANSWER_LIMIT]}\n[cut: the answer is over 1 MB]"
