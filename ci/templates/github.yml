# A GitHub Actions workflow that certifies each selected config in shards, and merges the reports.
# Copy it to .github/workflows/. It expects a catalogue, assay.toml, at the repository's root, and
# self-hosted runners that have Assay and the plugins installed. A job goes to a runner that has the
# label `assay` and each of its config's tags.
name: Conformance

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

env:
  ASSAY_CONFIG_FILE: assay.toml
  LEVEL: standard
  SHARDS: 4

jobs:
  plan:
    runs-on: [self-hosted, assay]
    outputs:
      matrix: ${{ steps.configs.outputs.matrix }}
    steps:
      - uses: actions/checkout@v4
      - id: configs
        shell: bash
        run: |
          matrix=$(assay configs --json | jq --compact-output --argjson shards "$SHARDS" '
            [.configs[] | select(.selected)
              | {config: .name, labels: (["self-hosted", "assay"] + .tags), shard: range($shards)}]
            | if length == 0 then error("the selection is empty") else {include: .} end')
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"

  certify:
    name: ${{ matrix.config }}, shard ${{ matrix.shard }}
    needs: plan
    runs-on: ${{ matrix.labels }}
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    steps:
      - uses: actions/checkout@v4
      - env:
          CONFIG: ${{ matrix.config }}
          SHARD: ${{ matrix.shard }}
        run: assay certify --config "$CONFIG" --level "$LEVEL" --shard "$SHARD/$SHARDS" --out shard
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.config }}-${{ matrix.shard }}
          path: shard

  merge:
    needs: certify
    if: ${{ !cancelled() }}
    runs-on: [self-hosted, assay]
    steps:
      - run: rm -rf shards report
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: assay merge shards/* --out report
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('report/summary.md') != '' }}
        run: cat report/summary.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: report
