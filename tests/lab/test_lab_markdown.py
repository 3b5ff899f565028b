import pytest

from rashomon.markdown import fenced, inline, table


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("max_retries is 0.75 (3 of 4) 潮汐", "max_retries is 0.75 (3 of 4) 潮汐"),
        ("</script> &lt;", "&lt;/script&gt; &amp;lt;"),
        ("a | b \\| c", r"a \| b \\\| c"),
        ("![x](y) `z` *a* _b_ ~c~ $d$", r"!\[x\](y) \`z\` \*a\* \_b\_ \~c\~ \$d\$"),
        ("https://example.com WWW.example.com", r"https\://example.com WWW\.example.com"),
        ("@team fixes #12", "@&#8203;team fixes #&#8203;12"),
        ("# title ##", r"\# title \##"),
        ("- item", r"\- item"),
        ("1. item", r"1\. item"),
        ("one\r\n\r\n    two", "one two"),
        ("\x1b[31mred", r"\\x1b\[31mred"),
    ],
)
def test_inline_text_holds_no_markup(text, escaped):
    assert inline(text) == escaped


def test_a_fence_is_longer_than_any_in_its_content():
    assert fenced("a\n````\n\x1bb\n", "diff") == "`````diff\na\n````\n\\x1bb\n`````"
    assert fenced("plain") == "```text\nplain\n```"


def test_a_cell_cannot_add_a_column_or_a_row():
    assert table(["a", "b"], [["x|y", "1\n2"]]) == "| a | b |\n|---|---|\n| x\\|y | 1 2 |"
