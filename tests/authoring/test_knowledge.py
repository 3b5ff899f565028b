import json
import random

import pytest
import yaml

from in_process import run, run_json
from rashomon.authoring.knowledge import Knowledge, KnowledgeEntry, KnowledgeSection, with_entry
from rashomon.authoring.knowledge_file import BACKUP_FILE, KNOWLEDGE_FILE, load, save


def entry(name, **more):
    return {"name": name, "what_to_look_for": "a", "improvement": "b", "learned_from": "c", **more}


@pytest.fixture
def base(world, monkeypatch):
    monkeypatch.chdir(world.repo)
    run("knowledge", "init")
    return world.repo / KNOWLEDGE_FILE


def read(base):
    return yaml.safe_load(base.read_bytes())


def add(base, fields, *options):
    path = base.parents[3] / "entry.json"
    path.write_text(json.dumps(fields))
    return run_json("knowledge", "add", path, *options)


def fill(base, entries, **more):
    base.write_text(yaml.safe_dump({"patterns": entries, **more}))


def test_it_is_off_until_init_and_listing_creates_nothing(world, monkeypatch):
    monkeypatch.chdir(world.repo)
    result = run_json("knowledge", "list")
    assert (result["exit"], result["format"], result["enabled"], result["patterns"]) == (0, 1, False, [])
    assert [path.name for path in world.repo.iterdir()] == [".git"]
    assert "knowledge init" in add(world.repo / KNOWLEDGE_FILE, entry("a"))["error"]


def test_entries_are_filed_by_kind_and_counted_and_only_the_file_shows_in_git(world, base):
    add(base, entry("Name the 潮汐 module"), "--run", "runs/one")
    anti = {"name": "Ask for all", "what_to_look_for": "a", "why_bad": "slow", "learned_from": "c"}
    add(base, anti, "--run", "runs/one/")
    assert run_json("knowledge", "init")["created"] is False
    document = read(base)
    assert document["patterns"] == [entry("Name the 潮汐 module", confidence=0.5, times_applied=0)]
    counts = ("patterns_count", "anti_patterns_count", "total_comparisons", "max_entries")
    assert [document["metadata"][key] for key in counts] == [1, 1, 1, 20]
    assert run_json("knowledge", "list")["anti_patterns"] == document["anti_patterns"]
    assert "why_bad: slow" in run("knowledge", "list")[1]
    assert world.git("status", "--porcelain", "-uall") == f"?? {KNOWLEDGE_FILE}\n"


def test_feedback_moves_confidence_within_its_range(base):
    add(base, entry("Name the module", confidence=0.85))
    flags = ["--helped", "--helped", "--no-effect", *["--hurt"] * 6]
    entries = [run_json("knowledge", "feedback", "name the  Module", flag)["entry"] for flag in flags]
    assert [each["confidence"] for each in entries] == [0.95, 1, 1, 0.8, 0.6, 0.4, 0.2, 0, 0]
    assert read(base)["patterns"][0]["times_applied"] == 9


def test_remove_takes_one_entry_and_an_unknown_name_gets_a_suggestion(base):
    fill(base, [entry("harbour", confidence=1), entry("tides", confidence=1)])
    assert "Did you mean 'harbour'" in run_json("knowledge", "remove", "harbor")["error"]
    assert run_json("knowledge", "remove", "harbour")["removed"]["name"] == "harbour"
    assert [each["name"] for each in read(base)["patterns"]] == ["tides"]


def test_the_least_confident_leaves_and_then_the_least_applied(base):
    weak = [entry("used", confidence=0.3, times_applied=5), entry("weakest", confidence=0.2, times_applied=9)]
    strong = [entry(f"e{number}", confidence=0.9) for number in range(17)]
    fill(base, strong + weak, anti_patterns=[{"name": "unused", "confidence": 0.3}])
    left = [add(base, entry(f"new{number}"))["evicted"] for number in range(3)]
    assert [[each["name"] for each in step] for step in left] == [["weakest"], ["unused"], ["used"]]
    before = base.read_bytes()
    result = add(base, entry("no better than the weakest"))
    assert (result["added"], result["evicted"], base.read_bytes()) == (False, [], before)
    assert len(read(base)["patterns"]) == 20


def test_a_limit_that_the_team_set_is_kept(base):
    fill(base, [entry(f"e{number}", confidence=0.9) for number in range(25)], metadata={"max_entries": 30})
    assert add(base, entry("new"))["evicted"] == [] and len(read(base)["patterns"]) == 26


def test_position_in_the_file_never_decides_who_leaves():
    chance = random.Random(2)
    entries = [
        KnowledgeEntry(KnowledgeSection.PATTERN, entry(f"e{n}", confidence=chance.choice([0.2, 0.4])))
        for n in range(20)
    ]
    left = set()
    for _ in range(20):
        chance.shuffle(entries)
        new = KnowledgeEntry(KnowledgeSection.PATTERN, entry("new", confidence=0.9))
        left.update(gone.name for gone in with_entry(Knowledge(tuple(entries), {}, {}), new)[1])
    assert len(left) == 1


def test_unknown_fields_survive_and_comments_survive_in_the_backup(world, base):
    text = (
        "\ufeff# ours\r\nteam: {lead: x}\r\nanti_patterns:\r\nmetadata: {owner: y}\r\npatterns:\r\n"
        "- {name: a, confidence: 1, seen: 2025-01-02, odd: {2025-01-02: .inf}}\r\n"
    )
    base.write_bytes(text.encode())
    before = read(base)
    assert add(base, entry("b", source="z"))["exit"] == 0
    after = read(base)
    assert (after["team"], after["metadata"]["owner"]) == ({"lead": "x"}, "y")
    assert after["patterns"][0] == before["patterns"][0] and after["patterns"][1]["source"] == "z"
    assert (world.repo / BACKUP_FILE).read_bytes() == text.encode()
    assert run_json("knowledge", "list")["patterns"][0]["odd"] == {"2025-01-02": "inf"}


def test_an_emptied_file_counts_as_empty_and_spares_the_backup(world, base):
    add(base, entry("precious"))
    add(base, entry("second"))
    base.write_text("")
    assert add(base, entry("third"))["added"]
    assert "precious" in (world.repo / BACKUP_FILE).read_text()


def test_any_text_comes_back_as_it_was_stored(tmp_path):
    chance = random.Random(3)
    pieces = [*" \n\t\r\x85\u2028\ufeff\x1b\0'\"#潮🌊\\", ": ", "- ", "---", "no", "1e3", "word " * 30]
    texts = ["".join(chance.choices(pieces, k=chance.randrange(7))) for _ in range(1000)]
    save(
        tmp_path,
        Knowledge((KnowledgeEntry(KnowledgeSection.PATTERN, entry("a", confidence=1, texts=texts)),), {}, {}),
    )
    assert load(tmp_path).entries[0].fields["texts"] == texts


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("patterns: []\n<<<<<<< HEAD\npatterns: []\n", "line"),
        ("patterns: []\npatterns: []\n", "given twice"),
        ("patterns:\n- {name: a, confidence: high}\n", "patterns[0].confidence"),
        ("patterns:\n- {name: a, confidence: .nan}\n", "not a number"),
        ("patterns: []\nAnti-Patterns: []\n", "should be 'anti_patterns'"),
        ("tasks: []\n", "none of the keys"),
        ("- a\n", "top level"),
    ],
)
def test_a_damaged_file_is_reported_and_left_alone(base, text, message):
    base.write_text(text)
    results = [run_json("knowledge", *words) for words in (["init"], ["list"], ["remove", "a"])]
    for result in [*results, add(base, entry("b"))]:
        assert result["exit"] == 2 and message in result["error"]
    assert base.read_text() == text


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        (entry("Taken"), "already an entry named 'taken'"),
        (entry("a", confidence=80), "confidence"),
        (entry("a", confidence=True), "confidence"),
        (entry("a", learned_from=" "), "learned_from"),
        (entry("a", why_bad="both"), "either"),
        (entry("a", improvement="\ud83c"), "refused"),
        ([entry("a")], "top level"),
    ],
)
def test_a_bad_entry_changes_nothing(base, fields, message):
    fill(base, [entry("taken", confidence=1)])
    before = base.read_bytes()
    assert message in add(base, fields)["error"] and base.read_bytes() == before


def test_a_linked_file_stays_a_link(world, base):
    real = base.rename(world.folder / "shared.yaml")
    base.symlink_to(real)
    add(base, entry("a"))
    assert base.is_symlink() and len(read(real)["patterns"]) == 1


def test_writers_at_the_same_time_lose_no_update(world, base):
    fill(base, [entry(f"e{number}", confidence=0.5) for number in range(20)])
    writers = [world.start("knowledge", "feedback", "e0", "--no-effect") for _ in range(6)]
    for writer in writers:
        writer.communicate()
    assert read(base)["patterns"][0]["times_applied"] == 6


def test_a_version_with_comments_outlives_later_writes(tmp_path):
    save(tmp_path, Knowledge((), {}, {}))
    commented = b"# Ask the pilots first.\n" + (tmp_path / KNOWLEDGE_FILE).read_bytes()
    (tmp_path / KNOWLEDGE_FILE).write_bytes(commented)
    for _ in range(3):
        save(tmp_path, load(tmp_path))
    backups = [path.read_bytes() for path in (tmp_path / BACKUP_FILE).parent.glob("*.bak")]
    assert len(backups) == 2 and commented in backups
