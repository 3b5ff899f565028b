"""JavaScript regular expressions, rewritten so that Python's `re` finds the same matches.

Much that compiles in both means something else in each: Python's `$` matches before a final
newline, its `\\w` and `\\b` know every script, and `\\A` is no longer the letter A.
"""

from __future__ import annotations

import re

from rashomon.verdict.text_checks import pattern_problem


class Untranslatable(Exception):
    """The pattern is not valid JavaScript, or Python has no equivalent."""


_LINE_END = r"\n\r\u2028\u2029"
_SETS = {
    "d": "0-9",
    "w": "A-Za-z0-9_",
    "s": r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff",
}
_CONTROLS = {"t": "\t", "n": "\n", "v": "\v", "f": "\f", "r": "\r", "b": "\b"}
_ESCAPE = r"""\\(?: u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w | u[0-9a-fA-F]{4} | x[0-9a-fA-F]{2} | c[A-Za-z]
                  | 0[0-7]{0,2} | %s . )"""
_UNICODE_ESCAPE = r"u\{[0-9a-fA-F]{1,6}\} |"
_TOKEN = r"""(?P<set> \[ (?:\\.|[^\]\\])* \] )
    | (?P<repeat> (?: [*+?] | \{\d+(?:,\d*)?\} ) \?? )
    | (?P<reference> \\k<\w+> | \\[1-9]\d* )
    | (?P<group> \( (?: \? (?: <?[=!] | <\w+> | (?:-?i)?: )? )? )
    | %s | ."""


def translate(pattern: str, flags: str = "") -> str:
    """A pattern to compile with no flags."""
    if unknown := set(flags) - set("dgimsuy"):
        raise Untranslatable(f"the flag {min(unknown)!r} is not supported")
    escape = _ESCAPE % (_UNICODE_ESCAPE if "u" in flags else "")
    parts = []
    previous = None
    for token in re.finditer(_TOKEN % escape, pattern, re.VERBOSE | re.DOTALL | re.ASCII):
        if token.lastgroup == previous == "repeat":
            raise Untranslatable("JavaScript does not allow two repeats in a row")
        previous = token.lastgroup
        is_set = token.lastgroup == "set"
        parts.append(_set(token[0][1:-1], escape, flags) if is_set else _token(token[0], previous, flags))
    body = "".join(parts)
    if problem := pattern_problem(body, ""):
        reason = re.sub(r" at position \d+.*", "", problem.rpartition(": ")[2])
        raise Untranslatable(f"Python cannot compile it ({reason})")
    return ("(?i)" if "i" in flags else "") + (rf"\A(?:{body})" if "y" in flags else body)


def _token(token: str, kind: str | None, flags: str) -> str:
    if token in ("(?", "[", "\\"):
        raise Untranslatable(f"it is not valid JavaScript at {token}")
    if kind == "group":
        return re.sub(r"<(?=\w)", "P<", token)
    if kind == "reference":
        # In JavaScript a reference to a group that took no part matches the empty string.
        name = token[3:-1] if token[1] == "k" else token[1:]
        return f"(?({name})(?P={name}))" if token[1] == "k" else f"(?({name}){token})"
    if kind == "repeat" or token in "|)":
        return token
    special = {
        ".": "(?s:.)" if "s" in flags else f"[^{_LINE_END}]",
        "^": f"(?<![^{_LINE_END}])" if "m" in flags else r"\A",
        "$": f"(?![^{_LINE_END}])" if "m" in flags else r"\Z",
        r"\b": r"(?a:\b)",
        r"\B": r"(?!(?a:\b))",
    }
    return special.get(token) or _shorthand(token) or _literal(token, flags)


def _shorthand(token: str) -> str:
    members = _SETS.get(token[1:].lower())
    return f"[{'^' if token[1].isupper() else ''}{members}]" if members else ""


def _set(body: str, escape: str, flags: str) -> str:
    negated = body.startswith("^")
    atom = f"{escape} | ."
    members, shorthands = "", []
    for low, high in re.findall(f"({atom})(?:-({atom}))?", body[negated:], re.VERBOSE | re.DOTALL | re.ASCII):
        if high and not (_shorthand(low) or _shorthand(high)):
            members += f"{_literal(low, flags)}-{_literal(high, flags)}"
            continue
        for token in (low, "-", high) if high else (low,):
            shorthand = _shorthand(token)
            if shorthand.startswith("[^"):
                shorthands.append(shorthand)
            else:
                members += shorthand[1:-1] or _literal(token, flags)
    if members and not shorthands:
        return f"[{'^' if negated else ''}{members}]"
    if body in (r"\s\S", r"\S\s", "^"):
        return "(?s:.)"  # the usual ways to say "anything", kept fast
    # Python cannot nest a negated set in another. A look-ahead does it without backtracking.
    options = "|".join([*shorthands, f"[{members}]"] if members else shorthands) or "(?!)"
    return f"(?s:(?{'!' if negated else '='}{options}).)"


def _literal(token: str, flags: str) -> str:
    if len(token) == 1:
        return re.escape(token)
    letter, rest = token[1], token[2:]
    if letter in "pP" and "u" in flags:
        raise Untranslatable(r"Python has no Unicode properties such as \p{L}")
    if letter in "123456789":
        raise Untranslatable("octal escapes are not supported")
    try:
        if letter == "0":
            character = chr(int(token[1:], 8))
        elif letter == "c" and rest:
            character = chr(ord(rest) % 32)
        elif rest:
            units = "".join(chr(int(code, 16)) for code in rest.strip("{}").split(r"\u"))
            character = units.encode("utf-16", "surrogatepass").decode("utf-16")
        else:
            character = _CONTROLS.get(letter, letter)
    except ValueError as error:
        raise Untranslatable(f"{token} is not a whole character") from error
    return re.escape(character)
