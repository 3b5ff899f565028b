# Evaluates every skill each week, or by hand on a model of your choice.
# Save as .github/workflows/rashomon-schedule.yml.
# Values reach the scripts only as environment variables: ${{ }} would paste them into the script's text.
name: Rashomon on every skill

on:
  schedule:
    - cron: 17 3 * * 1
  workflow_dispatch:
    inputs:
      model:
        description: The model to evaluate on
        default: sonnet
      max-cost:
        description: US dollars, over all machines
        default: "100"

env:
  RASHOMON_GIT_URL: ""  # fill in: https://HOST/OWNER/rashomon.git@TAG_OR_COMMIT
  CLAUDE_CODE_VERSION: 2.1.358
  MAX_COST: ${{ inputs.max-cost || 100 }}
  MACHINES: 8  # at most 256; all draw on the same rate limit
  MODEL: ${{ inputs.model || 'sonnet' }}
  OPTIONS: --judge-model sonnet  # one judge, so that sweeps on different models can be compared

permissions:
  contents: read

concurrency:
  group: rashomon-schedule

jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      shards: ${{ steps.plan.outputs.shards }}
    steps:
      - uses: actions/checkout@v5
        with:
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
    if: needs.plan.outputs.shards != '[]'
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
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - name: Install Rashomon
        run: pipx install "git+$RASHOMON_GIT_URL"
      - uses: actions/download-artifact@v5
        with:
          pattern: part-*
          path: parts
      - name: Recall the verdicts of earlier sweeps
        uses: actions/cache/restore@v4
        with:
          path: .rashomon/sweeps/*/result.json
          key: rashomon-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: rashomon-
      - name: Join
        run: rashomon sweep --join parts --output overview
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: .rashomon/sweeps/*/result.json
          key: rashomon-${{ github.run_id }}-${{ github.run_attempt }}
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
