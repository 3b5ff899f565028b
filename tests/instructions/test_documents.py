import pytest

from rashomon.errors import UserError
from rashomon.instructions.documents import DOCUMENT_LIMIT, read_document, validate

DOUBLING = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
CHAINED = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(60))
REFUSED = {
    "deep.yaml": ("[" * 51 + "]" * 51, "nested more than 50"),
    "deeper.yaml": ("[" * 100_000, "nest"),
    "deep.json": ("[" * 51 + "]" * 51, "nested more than 50"),
    "deeper.json": ("[" * 100_000, "nested too deeply"),
    "chained.yaml": (CHAINED, "nested more than 50"),
    "doubling.yaml": (DOUBLING, "aliases expanded"),
    "circular.yaml": ("&a [*a]", "aliases expanded"),
    "long-aliases.yaml": ("- &a " + "x" * 100_000 + "\n- *a" * 1000, "aliases expanded"),
    "large.yaml": (" " * (DOCUMENT_LIMIT + 1), "over the limit of 5 MB"),
    "twice.yaml": ("a: 1\nb: 2\na: 3", "line 3: the key 'a' is given twice"),
    "twice.json": ('{"a": 1, "a": 2}', "the key 'a' is given twice"),
    "colon.yaml": ("a: 1\nb: c: d", "line 2: not valid YAML"),
    "pasted.yaml": ("a: 1\nb:\xc2\xa02\nc: 3", "no-break space on line 2"),
    "date.yaml": ("a: 2024-13-45", "Quote it"),
    "tag.yaml": ("a: !!bool perhaps", "Quote it"),
    "object.yaml": ("a: !!python/name:len", "not valid YAML"),
    "latin.yaml": ("a: marée", "UTF-8"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_document_that_cannot_be_trusted_is_refused_with_its_cause(tmp_path, name):
    text, message = REFUSED[name]
    (tmp_path / name).write_bytes(text.encode("latin-1"))
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read_document(tmp_path / name)


@pytest.mark.parametrize("name", ["a.yaml", "a.JSON"])
def test_a_bom_crlf_and_the_deepest_nesting_are_read(tmp_path, name):
    (tmp_path / name).write_bytes(("\ufeff" + "[\r\n" * 50 + '"潮"' + "]" * 50).encode())
    assert str(read_document(tmp_path / name)) == "[" * 50 + "'潮'" + "]" * 50


def test_ordinary_aliases_and_merges_work(tmp_path):
    (tmp_path / "a.yaml").write_text("a: &a {b: 1, c: 2}\nd: {<<: *a, c: 3}")
    assert read_document(tmp_path / "a.yaml")["d"] == {"b": 1, "c": 3}


def test_a_schema_error_names_the_entry():
    with pytest.raises(UserError, match=r"a.yaml: ports\[1\]: 7 is not of type 'string'"):
        validate({"ports": ["Brest", 7]}, {"properties": {"ports": {"items": {"type": "string"}}}}, "a.yaml")
