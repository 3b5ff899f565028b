"""Telling a secret by its look or its position, where nobody has told us its value."""

from __future__ import annotations

import re

HIDDEN = "[hidden]"

# These names only make the rules stricter: a password can look like any words.
SECRET_NAME = re.compile(
    r"(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL|HEADER)S?($|_)|(^|_)(AUTH|PAT|PASS|SIG)($|_)|_PWD$",
    re.I,
)
CREDENTIALS_FILE = re.compile(
    r"(^|/)(\.env[^/]*|\.(npm|net|pypi)rc|\.?(credentials|secrets?)(\.[^/]*)?)$|\.(env|pem|key|tfvars|tfstate)$"
)
_PASSWORD_NAME = re.compile(r"(password|passwd|passphrase|secret|pwd|_pass)$", re.I)
# Hiding "postgres" or "true" everywhere would damage the work that checks and people read.
ORDINARY = re.compile(r".{0,7}|[a-z]{0,11}|\d{0,11}")
_PLACEHOLDER = re.compile(r"[$<{%*\[(]|\.\.\.|…|__RASHOMON_SECRET_")

_SYLLABLE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_HASH = re.compile(r"[0-9a-f]{7,12}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_CHECKSUM_OR_DATA = re.compile(r"(h1:|base64,)$")

_URL_LOGIN = re.compile(r"(?<=://)([^\s/:@\"']{0,200})(?::([^\s/\"']{1,200}))?@")
_URL = re.compile(r"://[^\s\"'<>]+")
_BEARER = re.compile(r"\b((?:Bearer|Basic) )([\w+/=.~-]{8,})")
# As in a query, a connection string or the output of `env`. With spaces around the sign, it would be code.
_SETTING = re.compile(r"(?<![\w.(-])([\w.-]{1,80})=([^\s&;\"'<>`]+)")
_QUOTED_SETTING = re.compile(r"(?<![\w.-])([\w.-]{1,80})[\"']? ?[:=] ?[\"']([^\s\"']{8,500})(?=[\"'])")
_LONG_WORD = re.compile(r"[A-Za-z0-9+/_-]{20,}={0,2}")


def looks_random(text: str, shortest: int = 6) -> bool:
    """Whether a run of letters and digits in it changes between capitals, small letters and digits more
    often than names do."""
    for run in re.findall(rf"[A-Za-z0-9]{{{shortest},}}", text):
        syllables = _SYLLABLE.findall(run)
        if len(syllables) >= 4 and len(run) < 3 * len(syllables):
            return True
    return False


def is_hash(text: str) -> bool:
    """A commit, a checksum or a UUID."""
    return bool(_HASH.fullmatch(text))


def hide_by_shape(text: str) -> str:
    """This cannot be undone, so it is for text that people read, and never for what is scored or rebuilt."""
    if "://" in text:
        text = _URL.sub(_url, _URL_LOGIN.sub(_login, text))
    text = _BEARER.sub(lambda found: found[1] + HIDDEN if looks_random(found[2]) else found[0], text)
    if "=" in text:
        text = _SETTING.sub(_setting, text)
    return _LONG_WORD.sub(_long_word, _QUOTED_SETTING.sub(_quoted_setting, text))


def _login(found: re.Match[str]) -> str:
    user, password = found[1], found[2]
    if not _PLACEHOLDER.match(user) and (looks_random(user) or not (password or ORDINARY.fullmatch(user))):
        user = HIDDEN
    if password and not _PLACEHOLDER.match(password):
        password = HIDDEN
    return f"{user}:{password}@" if password else f"{user}@"


def _url(found: re.Match[str]) -> str:
    """A webhook's address is its own key."""

    def segment(part: re.Match[str]) -> str:
        is_key = not is_hash(part[0]) and not _PLACEHOLDER.match(part[0]) and looks_random(part[0], 12)
        return HIDDEN if is_key else part[0]

    return re.sub(r"(?<=[/:])[\w-]{12,}", segment, found[0])


def _setting(found: re.Match[str]) -> str:
    name, value = found[1], found[2]
    if _PLACEHOLDER.match(value) or value.startswith("="):
        return found[0]
    before = found.string[max(found.start() - 1, 0) : found.start()]
    after = found.string[found.end() : found.end() + 1]
    in_address = before in ("?", "&", ";")
    # Such as `password=args.password,` and `key=len)` in a call.
    is_code = not in_address and not name.isupper() and bool(re.fullmatch(r"[\w.]+([,(\[)].*)?", value))
    if _PASSWORD_NAME.search(name) and name not in ("PWD", "OLDPWD"):
        secret = not is_code or looks_random(value) or after == ";"
    elif SECRET_NAME.search(name):
        secret = looks_random(value) or not (is_code or ORDINARY.fullmatch(value) or value.startswith("/"))
    else:
        is_address = "://" in value or value.startswith(("/", "./"))
        secret = (in_address or name.isupper()) and not is_address and not is_hash(value)
        secret = secret and looks_random(value, 12)
    return f"{name}={HIDDEN}" if secret else found[0]


def _quoted_setting(found: re.Match[str]) -> str:
    name, value = found[1].replace("-", "_"), found[2]
    secret = SECRET_NAME.search(name) and looks_random(value) and not _PLACEHOLDER.match(value)
    return found[0].removesuffix(value) + HIDDEN if secret else found[0]


def _long_word(found: re.Match[str]) -> str:
    """Tokens and base64 mix both cases with digits, which hashes and names do not."""
    word = found[0]
    if not re.search(r"\d", word) or word.islower() or word.startswith(("sha1-", "sha256-", "sha512-")):
        return word
    if _CHECKSUM_OR_DATA.search(found.string[max(found.start() - 7, 0) : found.start()]):
        return word
    if word.startswith("/") or "__RASHOMON_SECRET_" in word:
        return word
    runs = re.findall(r"[A-Za-z0-9]+", word)
    if any(len(run) >= 40 and is_hash(run) for run in runs) and "/" in word:
        return word  # the address of a commit
    if len(word) >= 32 and "-" not in word and "_" not in word:
        runs.append("".join(runs))  # base64 has + and / anywhere
    is_key = any(looks_random(run, 16) and re.search(r"\d", run) and not is_hash(run.lower()) for run in runs)
    return HIDDEN if is_key else word
