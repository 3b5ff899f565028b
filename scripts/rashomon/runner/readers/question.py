"""Putting a study's question to a model, and storing the answer."""

from __future__ import annotations

from rashomon.model.steps import Answer, ModelQuestion
from rashomon.runner.agent.call import paid
from rashomon.runner.agent.plain_call import CallRole, NoAnswer, ask_without_tools
from rashomon.runner.session import Session


def answer_question(session: Session, question: ModelQuestion) -> Answer:
    role, settings = CallRole(question.agent, question.agent, question.schema), session.manifest.settings
    prompt, model = session.redact(question.prompt(session.run.path)), settings.judge_model or settings.model

    def once(allowance: float | None) -> Answer:
        with session.showing(f"{question.id}: {question.agent}"):
            try:
                return Answer(question.id, ask_without_tools(session, role, prompt, model, allowance))
            except NoAnswer as error:
                return Answer(question.id, problem=str(error))

    answer = paid(session, once)
    if answer.reply is None:
        answer = paid(session, once)
    session.run.write_answer(answer)
    return answer
