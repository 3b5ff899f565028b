# Checks at the top apply to every task.
checks:
  - {id: tests, type: command, run: python3 -m unittest}
  - {id: changelog, type: regex, patterns: ['\+\+\+ b/CHANGELOG\.md'], target: diff}
  - {id: api, type: manual, description: The signatures of public functions are unchanged.}

tasks:
  - id: retry
    prompt: Make fetch_page survive HTTP 429 and 503.
    checks:
      - id: retries
        type: command
        weight: 3
        run: >-
          python3 -c "from harbour.client import fetch_page;
          replies = iter([(429, ''), (503, ''), (200, 'ok')]);
          assert fetch_page(lambda path: next(replies), '/') == 'ok'"
  - id: comma
    prompt: The French stations send heights like "4,2 m" and parse_height crashes. Fix it.
    checks:
      - id: reads-comma
        type: command
        weight: 3
        run: python3 -c "from harbour.tides import parse_height; assert parse_height('4,2 m') == 4.2"
  - id: clearance
    prompt: A vessel with exactly the required clearance is refused a berth. Fix it.
    checks:
      - id: exact-fit
        type: command
        weight: 3
        run: python3 -c "from harbour.berths import fits; assert fits(5.0, 4.5)"
