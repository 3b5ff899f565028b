# Evaluates each skill that a pull request changes. Save as .github/workflows/rashomon.yml.
# Names from the pull request reach the scripts only as environment variables: ${{ }} would paste them
# into the script's text.
name: Rashomon

on: pull_request

env:
  RASHOMON_GIT_URL: ""  # fill in: https://HOST/OWNER/rashomon.git@TAG_OR_COMMIT
  CLAUDE_CODE_VERSION: 2.1.358
  SKILLS: .claude/skills  # the folder that holds one folder a skill
  MAX_COST: 10  # US dollars, for each skill on each push

permissions:
  contents: read

concurrency:
  group: rashomon-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  changed:
    # Forks and Dependabot get no secrets, so their skills could not be evaluated.
    if: github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]'
    runs-on: ubuntu-24.04
    outputs:
      skills: ${{ steps.find.outputs.skills }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - name: Find the changed skills
        id: find
        shell: python
        run: |
          import json, os, re, subprocess
          from pathlib import Path

          def git(*words):
              return subprocess.run(["git", *words], stdout=subprocess.PIPE, check=True).stdout

          # The checkout is the pull request merged into its base, so the first parent is the base.
          base = git("rev-parse", "--short=12", "HEAD^1").decode().strip()
          if not os.path.isdir(os.environ["SKILLS"]):
              print("::warning::SKILLS names no folder, so no skill is evaluated.")
          skills = []
          for file in sorted(Path(os.environ["SKILLS"]).glob("*/SKILL.md")):
              folder = file.parent
              # Neither evals/ nor line ends make another instruction, and Rashomon refuses equal arms.
              paths = [f":(literal){folder}", f":(literal,exclude){folder}/evals"]
              if git("diff", "--ignore-cr-at-eol", base, "HEAD", "--", *paths):
                  existed = git("ls-tree", base, "--", f":(literal){file}")
                  skills.append({
                      "path": str(folder),
                      "against": base if existed else "none",
                      "name": f"{len(skills) + 1}-" + re.sub(r"[^A-Za-z0-9_-]", "_", folder.name),
                  })
          with open(os.environ["GITHUB_OUTPUT"], "a") as output:
              print(f"skills={json.dumps(skills)}", file=output)

  evaluate:
    name: Evaluate ${{ matrix.skill.name }}
    needs: changed
    if: needs.changed.outputs.skills != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      max-parallel: 4  # every job draws on the same rate limit
      matrix:
        skill: ${{ fromJSON(needs.changed.outputs.skills) }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0  # a suite may ask for the history
          persist-credentials: false
      - name: Install Rashomon, Claude Code and the sandbox
        id: install
        shell: bash
        working-directory: ${{ runner.temp }}
        run: |
          pipx install "git+${RASHOMON_GIT_URL:?Fill it in at the top of the workflow.}"
          npm install --global "@anthropic-ai/claude-code@$CLAUDE_CODE_VERSION"
          sudo apt-get update -q
          sudo apt-get install -qy bubblewrap socat
          # Ubuntu 24.04 denies bubblewrap its namespaces by default.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Evaluate
        id: evaluate
        shell: bash
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          SKILL: ${{ matrix.skill.path }}
          AGAINST: ${{ matrix.skill.against }}
        run: rashomon skill "./$SKILL" --against "$AGAINST" --confirm --max-cost "$MAX_COST"
      - name: Write the report
        id: report
        if: ${{ !cancelled() && steps.evaluate.outcome != 'skipped' }}
        shell: bash
        run: |
          rashomon report latest --format html --output "$RUNNER_TEMP/report/report.html"
          rashomon report latest --format markdown --output "$RUNNER_TEMP/report/report.md"
          cat "$RUNNER_TEMP/report/report.md" >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.report.outcome == 'success' }}
        with:
          name: rashomon-${{ matrix.skill.name }}
          path: ${{ runner.temp }}/report
          overwrite: true
