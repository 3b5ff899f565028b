# Evaluates what a pull request changes. Save as .github/workflows/rashomon-pull-request.yml.
# Values reach the scripts only as environment variables: ${{ }} would paste them into the script's text.
name: Rashomon

on: pull_request

env:
  RASHOMON_GIT_URL: ""  # fill in: https://HOST/OWNER/rashomon.git@TAG_OR_COMMIT
  CLAUDE_CODE_VERSION: 2.1.358
  MAX_COST: 20  # US dollars for one push, over all machines
  MACHINES: 4  # at most 256; all draw on the same rate limit
  MODEL: sonnet
  # The checkout is the pull request merged into its base, so HEAD^1 is the base.
  OPTIONS: --changed HEAD^1 --confirm

permissions:
  contents: read

concurrency:
  group: rashomon-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - name: Install Rashomon
        run: pipx install "git+${RASHOMON_GIT_URL:?Fill it in at the top of the workflow.}"
      - id: plan
        shell: bash
        run: |
          read -ra options <<< "$OPTIONS"
          rashomon sweep "${options[@]}" --model="$MODEL" --max-cost="$MAX_COST" \
            --machines "$MACHINES" --dry-run --json --output "$RUNNER_TEMP/part" |
            jq -r '"shards=\([.jobs[]?.shard])"' >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: part-plan
          path: ${{ runner.temp }}/part
          overwrite: true

  evaluate:
    needs: plan
    # Forks and Dependabot get no secrets. If they change a skill, the overview fails for lack of its runs.
    if: >-
      needs.plan.outputs.shards != '[]' && github.actor != 'dependabot[bot]' &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(needs.plan.outputs.shards) }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0  # a suite may ask for the history
          persist-credentials: false
      - name: Install Rashomon, Claude Code and the sandbox
        working-directory: ${{ runner.temp }}
        run: |
          pipx install "git+$RASHOMON_GIT_URL"
          npm install --global "@anthropic-ai/claude-code@$CLAUDE_CODE_VERSION"
          sudo apt-get update -q
          sudo apt-get install -qy bubblewrap socat
          # Ubuntu 24.04 denies bubblewrap its namespaces by default.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Evaluate
        continue-on-error: true  # the overview passes or fails for all
        timeout-minutes: 330
        shell: bash
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          SHARD: ${{ matrix.shard }}
        run: |
          read -ra options <<< "$OPTIONS"
          exec rashomon sweep "${options[@]}" --model="$MODEL" --max-cost="$MAX_COST" \
            --shard "$SHARD" --output "$RUNNER_TEMP/part"
      - uses: actions/upload-artifact@v4
        with:
          name: part-${{ strategy.job-index }}
          path: ${{ runner.temp }}/part
          overwrite: true

  overview:
    needs: [plan, evaluate]
    # It runs after a failure or a cancellation too, since a required check that is skipped counts as passed.
    if: always()
    runs-on: ubuntu-24.04
    steps:
      - name: Install Rashomon
        run: pipx install "git+$RASHOMON_GIT_URL"
      - uses: actions/download-artifact@v5
        with:
          pattern: part-*
          path: parts
      - name: Say why nothing was evaluated
        env:
          SKIPPED: ${{ needs.evaluate.result == 'skipped' }}
          SHARDS: ${{ needs.plan.outputs.shards }}
        run: |
          if [[ $SKIPPED == true && $SHARDS == *"/"* ]]; then
            echo "**Not evaluated:** this pull request gets no API key. Read it, then push it to a branch of" \
              "this repository." >> "$GITHUB_STEP_SUMMARY"
          fi
      - name: Join
        run: rashomon sweep --join parts --output overview
      - id: upload
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: overview
          path: overview
          overwrite: true
      - name: Write the summary, whose links download the reports
        if: ${{ !cancelled() }}
        env:
          URL: ${{ steps.upload.outputs.artifact-url }}
        run: sed "s|](runs/[^)]*)|]($URL)|g" overview/overview.md >> "$GITHUB_STEP_SUMMARY"
