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

URL_PASSWORD = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")
_URL_LOGIN = re.compile(r"(?<=://)([^\s/:@?\"']{0,200})(?::(?!\d+\?)([^\s/\"']{1,200}))?@")
_URL = re.compile(r"://[^\s\"'<>]+")
_AUTHORIZATION = re.compile(r"(\b(?:Bearer|Basic) | (?:-u|--user) [\"']?[\w.@-]+:)([\w+/=.~-]{8,})")
# As in a query, a connection string or the output of `env`. With spaces around the sign, it would be code.
_SETTING = re.compile(r"(?<![\w.(-])([\w.-]{1,80})=([^\s&;\"'<>`]+)")
# As in code, JSON (also escaped inside a string), YAML, a header, an XML element or a command's option.
_NAME_AND_SIGN = re.compile(
    r"""(?<![\w.-])([\w.-]{1,80})\\?["']?([ \t]*(?::=|=>|[:=>])[ \t]*| (?=\S{16}))(\\?["'])?"""
)
_QUOTED_VALUE = re.compile(r"""[^\s"']{8,500}?(?=\\?["'])""")
_BARE_VALUE = re.compile(r"""[^\s"'`<\\,;]{8,500}""")
_LONG_WORD = re.compile(r"[A-Za-z0-9+/_-]{20,}={0,2}")
_CUT_WORD = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]{8,}(?=…)")  # what a shortened line keeps of a key


def looks_random(text: str, shortest: int = 6) -> bool:
    """Whether a run of letters and digits in it changes between capitals, small letters and digits more
    often than names do. A name as long as a key would also have capitals or signs between its words."""
    for run in re.findall(rf"[A-Za-z0-9]{{{shortest},}}", text):
        syllables = _SYLLABLE.findall(run)
        if len(syllables) >= 4 and len(run) < 3 * len(syllables):
            return True
        if len(run) >= 20 and not run.isalpha() and (run.islower() or run.isupper()):
            return True
    return False


def is_hash(text: str) -> bool:
    """A commit, a checksum or a UUID."""
    return bool(_HASH.fullmatch(text))


def hide_by_shape(text: str) -> str:
    """This cannot be undone, so it is for text that people read, and never for what is scored or rebuilt."""
    if "://" in text:
        text = _URL.sub(_url, _URL_LOGIN.sub(_login, text))
    text = _AUTHORIZATION.sub(lambda found: found[1] + HIDDEN if looks_random(found[2]) else found[0], text)
    if "=" in text:
        text = _SETTING.sub(_setting, text)
    if "…" in text:
        text = _CUT_WORD.sub(lambda found: HIDDEN if looks_random(found[0]) else found[0], text)
    return _LONG_WORD.sub(_long_word, _hide_named_values(text))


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
    after = found.string[found.end() : found.end() + 40]
    in_address = before in ("?", "&", ";")
    # Such as `password=args.password,` and `key=len)` in a call.
    is_code = not in_address and not name.isupper() and bool(re.fullmatch(r"[\w.]+([,(\[)].*)?", value))
    if _PASSWORD_NAME.search(name) and name not in ("PWD", "OLDPWD"):
        in_connection_string = after.startswith(";") or (value.isalnum() and re.match(r" \w+=", after))
        secret = not is_code or looks_random(value) or bool(in_connection_string)
    elif SECRET_NAME.search(name):
        secret = looks_random(value) or not (is_code or ORDINARY.fullmatch(value) or value.startswith("/"))
    else:
        is_address = "://" in value or value.startswith(("/", "./"))
        secret = (in_address or name.isupper()) and not is_address and not is_hash(value)
        secret = secret and looks_random(value, 12)
    return f"{name}={HIDDEN}" if secret else found[0]


def _hide_named_values(text: str) -> str:
    pieces, done = [], 0
    for found in _NAME_AND_SIGN.finditer(text):
        name, sign, quote = found.groups()
        value = found.start() >= done and (_QUOTED_VALUE if quote else _BARE_VALUE).match(text, found.end())
        if value and _is_secret_value(name.replace("-", "_"), sign, bool(quote), value[0]):
            pieces += [text[done : value.start()], HIDDEN]
            done = value.end()
    return "".join(pieces) + text[done:]


def _is_secret_value(name: str, sign: str, quoted: bool, value: str) -> bool:
    if not SECRET_NAME.search(name) or _PLACEHOLDER.match(value):
        return False
    if not quoted and re.search(r"[(\[/]|^[A-Za-z_]+\.", value):
        return False  # an expression or a path
    # Without quotes, words alone may be a type or a variable. Within them, one word may be a label.
    is_password = _PASSWORD_NAME.search(name) and re.search(r"[\d!@#-]" if quoted else r"\d", value)
    is_key = looks_random(value) or (len(value) > 32 and is_hash(value))
    return is_key or bool(is_password and sign != " " and not value.startswith("/"))


def _long_word(found: re.Match[str]) -> str:
    """Most tokens mix both cases with digits, which hashes and names do not. Others must be very long."""
    word = found[0]
    if not re.search(r"\d", word) or word.startswith(("sha1-", "sha256-", "sha512-")):
        return word
    if _CHECKSUM_OR_DATA.search(found.string[max(found.start() - 7, 0) : found.start()]):
        return word
    if word.startswith("/") or "__RASHOMON_SECRET_" in word:
        return word
    runs = re.findall(r"[A-Za-z0-9]+", word)
    if word.islower():
        is_key = "/" not in word and any(looks_random(run, 32) and not is_hash(run) for run in runs)
        return HIDDEN if is_key else word
    if any(len(run) >= 40 and is_hash(run) for run in runs) and "/" in word:
        return word  # the address of a commit
    if len(word) >= 32 and "-" not in word and "_" not in word and not word.isupper():
        runs.append("".join(runs))  # base64 has + and / anywhere
    is_key = any(looks_random(run, 16) and re.search(r"\d", run) and not is_hash(run.lower()) for run in runs)
    return HIDDEN if is_key else word
