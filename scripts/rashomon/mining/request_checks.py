"""The two checks on a request: it quotes no line of the fix, and has every new name that the tests use."""

from __future__ import annotations

import keyword
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from rashomon.mining.commits import PastChange
from rashomon.workspace.file_kinds import FileKind, file_kind
from rashomon.workspace.git import Git, GitError

_NAME = re.compile(r"(?<![\w\\])[^\W\d]\w+")
_TOKEN = re.compile(r"\w+|[^\w\s;`]")
# Strings come first, so that a # or // inside one opens no comment. They stay: tests compare messages.
_STRING_OR_COMMENT = re.compile(
    r"""^[ \t]*r?(\"\"\"|''').*?\1|(?P<string>"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*')"""
    r"|(?<!\S)(/\*.*?\*/|#(?![\w\[])[^\n]*|//[^\n]*)",
    re.S | re.M,
)
_DEFINER = r"(def|class|function|func|fn|struct|enum|trait|interface|module|type)"
_DEFINITION = re.compile(
    rf"\b{_DEFINER}\s+(\([^)]*\)\s*|self\.)?(?P<named>\w+)"
    r"|^[ \t]*([\w<>\[\],]+ )*(?P<method>\w+)\([^()\n]*\)[\w ,:<>\[\]]*\{$",
    re.M,
)
# What a request may have to state: a declaration without its body, a parameter, an import.
_INTERFACE = re.compile(
    rf"((export|default|pub|async|public|static) )*{_DEFINER}\b(?!.*\breturn\b).*[\w:{{(),]"
    r"|([\w<>\[\],]+ )*(?!(if|for|while|switch|catch)\b)\w+\([^()]*\)[\w ,:<>\[\]]*\{"
    r"|\*{0,2}\w+(\??: [^=]+)?( ?= ?[\w.\"'-]+)?,|\) ?->.*|(from \S+ )?import .*|(raise|throw new) [\w.]+\(?"
)
# Where tests make names of their own: parameters, variables and loop variables.
_BINDING = re.compile(
    r"parametrize\(\s*(\"[^\"]*\"|'[^']*'|[(\[][^)\]]*[)\]])|\b(def|fn|func|function)\b[\w ]*\([^()]*\)"
    r"|(\([\w ,:]*\)|\w+) *=>|\|[\w ,]+\||\bfor [\w ,()]+ (in|of)\b|\bas \w+|\blambda [\w ,]+:"
    r"|^[ \t]*\w[\w ,]*(: [\w\[\]<>]+)? :?= ",
    re.M,
)
_KEYWORD_ARGUMENT = re.compile(r"[(,]\s*(\w+)(?:=(?!=)|: )")
_KEYWORDS = {
    *keyword.kwlist,
    *("self", "this", "const", "let", "var", "new", "function", "export", "require", "throw", "catch"),
    *("true", "false", "null", "nil", "undefined", "typeof", "func", "package", "err", "fn", "pub", "use"),
    *("mut", "public", "private", "static", "final", "void", "end", "do", "then", "of", "to", "the"),
    *("int", "str", "bool", "float", "list", "dict", "set", "tuple", "len", "range", "isinstance"),
}
_FEWEST_TOKENS = 4  # shorter lines, such as `return None`, are also ordinary English


@dataclass(frozen=True)
class RequestChecks:
    new_names: tuple[str, ...]
    fix_lines: tuple[str, ...]  # as `_spaced` gives them

    def quoted_lines(self, request: str) -> list[str]:
        text = _spaced(request)
        return [line.strip() for line in self.fix_lines if line in text]

    def missing_names(self, request: str) -> list[str]:
        words = set(re.findall(r"\w+", request))
        return [name for name in self.new_names if name not in words]


def request_checks(git: Git, change: PastChange) -> RequestChecks:
    old_source, new_source = (_code(git, commit, change.source) for commit in (change.parent, change.commit))
    old_tests, new_tests = (_code(git, commit, change.tests) for commit in (change.parent, change.commit))
    fix = _added_lines(old_source, new_source)
    modules = " ".join(
        PurePosixPath(path).stem for path in change.source if not _has(git, change.parent, path)
    )
    shared = _names(" ".join([*fix, modules])) & _names(" ".join(_added_lines(old_tests, new_tests)))
    shared -= _local_names(new_tests, shared)
    defined, old_names = _defined(new_source) - _defined(old_source), _names(old_source)
    new_parameters = _names(" ".join(_signatures(new_source))) - _names(" ".join(_signatures(old_source)))
    defined |= new_parameters.intersection(_KEYWORD_ARGUMENT.findall(new_tests))
    # A word that other code already uses, and the fix does not define, is most often a library's.
    names = (
        name
        for name in sorted(shared - _KEYWORDS)
        if name in defined or not (name in old_names or _in_code(git, change.parent, name))
    )
    in_tests = _spaced(new_tests)
    lines = (_spaced(line.rstrip(",")) for line in fix if not _INTERFACE.fullmatch(line))
    return RequestChecks(
        tuple(names),
        tuple(line for line in lines if len(line.split()) >= _FEWEST_TOKENS and line not in in_tests),
    )


def _has(git: Git, commit: str, path: str) -> bool:
    return git.resolve(f"{commit}:{path}") is not None


def _code(git: Git, commit: str, paths: Sequence[str]) -> str:
    """The files' text without comments and docstrings, whose words no test depends on."""
    blobs = (git("cat-file", "-p", f"{commit}:{path}") for path in paths if _has(git, commit, path))
    texts = (blob.decode("utf-8-sig", "replace") for blob in blobs if b"\0" not in blob)
    return "\n".join(_STRING_OR_COMMENT.sub(lambda found: found["string"] or "", text) for text in texts)


def _added_lines(old: str, new: str) -> list[str]:
    """A line that only moved or was indented is not new."""
    earlier = set(map(str.strip, old.splitlines()))
    return [line for line in map(str.strip, new.splitlines()) if line not in earlier]


def _names(code: str) -> set[str]:
    return set(_NAME.findall(code))


def _signatures(code: str) -> list[str]:
    return re.findall(r"\b(?:def|function) \w+\((?:[^()]|\([^()]*\))*\)", code)


def _local_names(tests: str, names: set[str]) -> set[str]:
    """Those of `names` that the tests make for themselves, and do not also take from the code."""
    bound = _names(" ".join(found[0] for found in _BINDING.finditer(tests)))
    uses = _BINDING.sub(" ", tests)
    # As an attribute, an import, a keyword argument, a key, a text or a call.
    taken = r"(\.|::|\bimport [\w ,]*|[(,]\s*(?=\w+=[^=])|\{{\s*|,\s*(?=\w+\s*[:}}])|[\"'/]|(?=\w+\())\b{}\b"
    return {name for name in names & bound if not re.search(taken.format(name), uses)}


def _defined(code: str) -> set[str]:
    return {found["named"] or found["method"] for found in _DEFINITION.finditer(code)}


def _in_code(git: Git, commit: str, name: str) -> bool:
    with suppress(GitError):  # git grep fails when it finds nothing
        found = git.records("grep", "--no-color", "-I", "-l", "-z", "-w", "-F", "-e", name, commit, "--")
        return any(file_kind(path.partition(":")[2]) is not FileKind.OTHER for path in found)
    return False


def _spaced(code: str) -> str:
    """The same for any spacing, line breaks and kind of quotes."""
    return " " + " ".join(_TOKEN.findall(code.replace("'", '"'))) + " "
