"""Letting a model call tools until it has an answer."""

import inspect
from collections.abc import Callable, Sequence

from pydantic import ValidationError, validate_call
from pydantic_ai import Tool, messages

from repodoctor.ai.connection import Connection, History, Said
from repodoctor.errors import RepodoctorError
from repodoctor.text import shorten

MAX_CALLS_AT_ONCE = 20
MAX_RESULT_LENGTH = 24_000


class Conversation:
    """A tool's docstring describes it to the model, and a `RepodoctorError` is its refusal."""

    def __init__(
        self, connection: Connection, instructions: str, tools: Sequence[Callable[..., str]]
    ) -> None:
        self._connection = connection
        self._instructions = instructions
        self._tools = {tool.__name__: validate_call(tool) for tool in tools}
        self._definitions = [Tool(tool, takes_ctx=False).tool_def for tool in tools]
        self._history: History = []

    def say(self, text: str) -> str:
        parts: list[Said] = [] if self._history else [messages.SystemPromptPart(self._instructions)]
        parts.append(messages.UserPromptPart(text))
        while True:
            reply = self._connection.chat(self._history, parts, self._definitions)
            if not reply.tool_calls:
                return reply.text or ""
            parts = [
                messages.ToolReturnPart(call.tool_name, self._result(call, n), call.tool_call_id)
                for n, call in enumerate(reply.tool_calls)
            ]

    def _result(self, call: messages.ToolCallPart, position: int) -> str:
        self._connection.check_time()
        if position >= MAX_CALLS_AT_ONCE:
            return f"Refused: at most {MAX_CALLS_AT_ONCE} calls at once."
        if not (tool := self._tools.get(call.tool_name)):
            return f"Refused: the tools are {', '.join(self._tools)}."
        try:
            result = tool(**call.args_as_dict())
        except ValidationError:
            return f"Refused: the arguments must fit {call.tool_name}{inspect.signature(tool)}."
        except (RepodoctorError, OSError) as error:
            return f"Refused: {error}"
        # A secret that was cut in two would no longer be recognised.
        return shorten(self._connection.redact(result), MAX_RESULT_LENGTH)
