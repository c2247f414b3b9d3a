# Audits many repositories of one owner, and writes one summary.
#
# 1. Put this in a private repository: its logs, artifacts and caches quote the others' code.
# 2. Replace REPLACE-ME below with the owner of your copy of planwerk-agent, and pin it to a commit.
# 3. Set the variable AUDIT_REPOSITORIES to a JSON list of up to 256 names, such as ["api", "web"].
# 4. Install a GitHub App that reads their contents. Set the variable APP_CLIENT_ID and the secret APP_PRIVATE_KEY.
# 5. Add the secret ANTHROPIC_API_KEY.
name: Audit

on:
  schedule:
    - cron: '17 3 * * 1'
  workflow_dispatch:

permissions: {}

concurrency:
  group: planwerk-audit
  cancel-in-progress: false

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    strategy:
      fail-fast: false
      max-parallel: 4
      matrix:
        name: ${{ fromJSON(vars.AUDIT_REPOSITORIES) }}
    steps:
      - uses: REPLACE-ME/planwerk-agent/.github/action/setup@main
      - uses: actions/create-github-app-token@v3.1.1
        id: app
        with:
          client-id: ${{ vars.APP_CLIENT_ID }}
          private-key: ${{ secrets.APP_PRIVATE_KEY }}
          owner: ${{ github.repository_owner }}
          repositories: ${{ matrix.name }}
          permission-contents: read
      - uses: actions/cache/restore@v6
        with:
          key: planwerk-audit/${{ matrix.name }}/${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: planwerk-audit/${{ matrix.name }}/
          path: |
            ${{ runner.temp }}/planwerk-cache/*.json
            ${{ runner.temp }}/planwerk-cache/sessions
      - name: Audit
        shell: bash
        env:
          NAME: ${{ matrix.name }}
          REPOSITORY: ${{ github.repository_owner }}/${{ matrix.name }}
          GH_TOKEN: ${{ steps.app.outputs.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          PLANWERK_CACHE_DIR: ${{ runner.temp }}/planwerk-cache
          PLANWERK_MAX_COST: '25' # US dollars a repository; the next run goes on from there
        run: |
          mkdir results
          planwerk-agent cache prune
          planwerk-agent audit --format json --no-issue-dedupe --no-capture -- "$REPOSITORY" \
            2>&1 >"results/$NAME.json" | tee "results/$NAME.log"
      - uses: actions/cache/save@v6
        if: always()
        with:
          key: planwerk-audit/${{ matrix.name }}/${{ github.run_id }}-${{ github.run_attempt }}
          path: |
            ${{ runner.temp }}/planwerk-cache/*.json
            ${{ runner.temp }}/planwerk-cache/sessions
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: audit-${{ matrix.name }}
          path: results
          include-hidden-files: true # for a repository named .github
          overwrite: true

  summary:
    needs: audit
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: audit-*
          merge-multiple: true
          path: results
      - uses: REPLACE-ME/planwerk-agent/.github/action/audit-summary@main
        if: always()
        with:
          repositories: ${{ vars.AUDIT_REPOSITORIES }}
          path: results
