"""What a call used of each model, as it was billed and as it would have been with an empty prompt cache.

All trials begin with the same tools and system prompt. The first one pays to put them in the API's cache,
and the others read them from there for a fraction of that. Which one is first is luck.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from rashomon.model.trial import ModelUse

# List prices, as multiples of the price of an input token.
_OUTPUT, _CACHE_READ, _CACHE_WRITE, _CACHE_WRITE_FOR_AN_HOUR = 5.0, 0.1, 1.25, 2.0
_USD_A_WEB_SEARCH = 0.01


@dataclass
class TokenUse:
    _found_cached: Counter[str] = field(default_factory=Counter)  # by model
    _conversations: set[object] = field(default_factory=set)  # the main agent's, and each subagent's

    def take(self, event: dict[str, Any]) -> None:
        """What a conversation's first request reads from the cache, another conversation put there."""
        conversation = event.get("parent_tool_use_id")
        if event["type"] == "assistant" and conversation not in self._conversations:
            self._conversations.add(conversation)
            message = event.get("message") or {}
            read = (message.get("usage") or {}).get("cache_read_input_tokens") or 0
            self._found_cached[str(message.get("model"))] += read

    def by_model(self, result: dict[str, Any]) -> Iterator[ModelUse]:
        for model, usage in sorted((result.get("modelUsage") or {}).items()):
            count = Counter({kind: number for kind, number in usage.items() if isinstance(number, int)})
            write = _CACHE_WRITE_FOR_AN_HOUR if count["cacheCreationEphemeral1hInputTokens"] else _CACHE_WRITE
            billed = (
                count["inputTokens"]
                + _OUTPUT * count["outputTokens"]
                + _CACHE_READ * count["cacheReadInputTokens"]
                + write * count["cacheCreationInputTokens"]
            )
            # A reply may name its model with a date, or without a provider's prefix or a suffix like [1m].
            names = (model, usage.get("canonicalModel") or model)
            found = sum(
                tokens
                for replier, tokens in self._found_cached.items()
                if any(name in replier or replier in name for name in names)
            )
            cold = billed + (write - _CACHE_READ) * min(found, count["cacheReadInputTokens"])
            cost = (usage.get("costUSD") or 0) - _USD_A_WEB_SEARCH * count["webSearchRequests"]
            yield ModelUse(model, cost, billed, cold)
