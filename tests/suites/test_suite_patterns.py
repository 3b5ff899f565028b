import re

import pytest

from rashomon.suites.foreign.js_patterns import Untranslatable, translate


@pytest.mark.parametrize(
    ("pattern", "flags", "matching", "other"),
    [
        ("end$", "", "the end", "the end\n"),
        ("^b$", "m", "a\r\nb\r\n", "ab"),
        ("a.b", "", "a-b", "a\rb"),
        ("a.b", "s", "a\nb", "ab"),
        (r"^\w+$", "", "tide_1", "marée"),
        (r"\d", "", "3", "٣"),
        (r"\btide\b", "", "潮tide潮", "tides"),
        (r"a\sb", "", "a\xa0b", "a\x1cb"),
        ("прилив", "i", "ПРИЛИВ", "отлив"),
        (r"(?<twice>a)\k<twice>", "", "aa", "ab"),
        (r"^(a)?\1b", "", "b", "ab"),
        ("a[^]b", "", "a\nb", "ab"),
        ("a[]|b", "", "b", "a]"),
        (r"^[\w-.]+$", "", "a-b.c", "a/b"),
        (r"^[\w\W]$", "", "é", ""),
        (r"[^\W\d]", "", "a", "1é"),
        ("[[a]", "", "[", "b"),
        (r"\Aa\Z", "", "AaZ", "a"),
        ("a{,2}", "", "a{,2}", "aa"),
        (r"\u{1F30A}", "u", "🌊", "u"),
        (r"\ud83c\udf0a", "", "🌊", "u"),
        (r"\x41\cJ\/", "", "A\n/", "A"),
        ("b", "y", "ba", "ab"),
    ],
)
def test_a_translated_pattern_matches_as_javascript_does(pattern, flags, matching, other):
    translated = translate(pattern, flags)
    assert re.search(translated, matching)
    assert not re.search(translated, other)


@pytest.mark.parametrize(
    ("pattern", "flags"),
    [
        ("(?<=a+)b", ""),
        (r"\p{L}", "u"),
        ("[a--b]", "v"),
        (r"[\ud800-\udbff]", ""),
        (r"\u{110000}", "u"),
        ("(?i)a", ""),
        ("(?P<n>a)", ""),
        ("a++", ""),
        ("(", ""),
        ("[a", ""),
        ("a\\", ""),
        pytest.param("(" * 5000, "", id="deep"),
        pytest.param("a{" + "9" * 5000 + "}", "", id="huge"),
    ],
)
def test_what_has_no_equivalent_or_is_not_javascript_is_refused(pattern, flags):
    with pytest.raises(Untranslatable):
        translate(pattern, flags)
