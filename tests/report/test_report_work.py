"""The page shows all of a trial's work."""

from made_runs import make_run
from rashomon.cli.registry import summarise
from rashomon.report.html import render_html


def added(path, lines):
    return f"diff --git a/{path} b/{path}\nnew file mode 100644\n@@ -0,0 +1 @@\n" + "".join(lines)


def test_every_file_is_listed_and_the_source_has_room_beside_a_lock_file(tmp_path):
    lock = added("package-lock.json", (f'+    "package-{n}": "1.0.{n}",\n' for n in range(7000)))
    crowd = "".join(added(f"out/{n}.txt", ["+x\n"] * 30) for n in range(200))
    diff = crowd + lock + added("tides.py", ["+height = 4\n"])
    page = render_html(summarise(make_run(tmp_path, "L", work=lambda *_: {"diff": diff})))
    assert page.count("+height = 4") == 2 and page.index("+height = 4") < page.index("+x\n")
    assert all(f"<code>{name}</code>" in page for name in ("package-lock.json", "out/199.txt", "tides.py"))


def test_the_end_of_a_long_log_is_kept_in_a_long_run(tmp_path):
    output = "exit 1\n" + "test_tide ... ok\n" * 230 + "FAILED test_datum"
    page = render_html(summarise(make_run(tmp_path, "L" * 60, work=lambda *_: {"output": output})))
    assert page.count("FAILED test_datum</pre>") == page.count("The start is cut.") == 120
