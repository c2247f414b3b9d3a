# Reviews the team's pull requests, and runs their code to reproduce each defect. Use it in place of review.yml.
#
# 1. Replace REPLACE-ME below with the owner of your copy of planwerk-agent, and pin it to a commit.
# 2. Add the repository secret ANTHROPIC_API_KEY.
#
# The job that runs the code can only read. The job that posts has no sandbox, so it can run none: it takes the
# results from the first one's cache.
name: Review and prove

on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review]

permissions: {}

concurrency:
  group: planwerk-review-${{ github.event.pull_request.number }}
  cancel-in-progress: false

env:
  PR: ${{ github.repository }}#${{ github.event.pull_request.number }}
  PLANWERK_MAX_COST: '10' # US dollars a job

jobs:
  prove:
    if: >-
      github.event.pull_request.head.repo.full_name == github.repository &&
      github.actor != 'dependabot[bot]' && !github.event.pull_request.draft
    runs-on: ubuntu-latest
    timeout-minutes: 90
    permissions:
      contents: read
      pull-requests: read
    steps:
      # The base branch, for its .planwerk/config.yaml. Add the project's toolchain after it.
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.base_ref }}
          persist-credentials: false
      - uses: REPLACE-ME/planwerk-agent/.github/action/setup@main
      - name: Install the sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap socat ripgrep
          # Ubuntu 24.04 denies bubblewrap the user namespaces that it needs.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/cache@v6
        with:
          path: |
            ${{ runner.temp }}/planwerk/sessions
            ${{ runner.temp }}/planwerk/environments
          key: planwerk-prove-${{ github.event.pull_request.number }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: planwerk-prove-${{ github.event.pull_request.number }}-
      - run: planwerk-agent review --prove "$PR"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GH_TOKEN: ${{ github.token }}
          PLANWERK_CACHE_DIR: ${{ runner.temp }}/planwerk
      - uses: actions/upload-artifact@v7
        with:
          name: results
          path: |
            ${{ runner.temp }}/planwerk/*.json
            ${{ runner.temp }}/planwerk/sessions
          retention-days: 1
          overwrite: true

  post:
    needs: prove
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.base_ref }}
          persist-credentials: false
      - uses: REPLACE-ME/planwerk-agent/.github/action/setup@main
      - uses: actions/download-artifact@v8
        with:
          name: results
          path: ${{ runner.temp }}/planwerk
      - run: planwerk-agent review --prove --inline "$PR"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GH_TOKEN: ${{ github.token }}
          PLANWERK_CACHE_DIR: ${{ runner.temp }}/planwerk
