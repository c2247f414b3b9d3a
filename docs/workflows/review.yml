# Reviews pull requests. Nothing of a pull request is checked out or run.
#
# 1. Replace REPLACE-ME below with the owner of your copy of planwerk-agent, and pin it to a commit.
# 2. Add the repository secret ANTHROPIC_API_KEY.
#
# Only people with write access can make it spend: by pushing to a pull request from a branch of this repository,
# or by starting it for any pull request, a fork's too, with `gh workflow run <this file> -f pr=123`.
name: Review

on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review]
  workflow_dispatch:
    inputs:
      pr:
        description: Number of the pull request
        required: true

permissions: {}

jobs:
  review:
    # GitHub gives no secrets to the runs of forks and of Dependabot.
    if: >-
      github.event_name == 'workflow_dispatch' ||
      (github.event.pull_request.head.repo.full_name == github.repository &&
      github.actor != 'dependabot[bot]' && !github.event.pull_request.draft)
    runs-on: ubuntu-latest
    timeout-minutes: 75
    # A review under way finishes, so that the next one reuses what it paid for.
    concurrency:
      group: planwerk-review-${{ github.event.pull_request.number || inputs.pr }}
      cancel-in-progress: false
    permissions:
      contents: read # write for resolve-outdated
      pull-requests: write
    steps:
      # The base branch, for its .planwerk/config.yaml.
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.base_ref }}
          persist-credentials: false
      - uses: REPLACE-ME/planwerk-agent@main
        env:
          PLANWERK_MAX_COST: '10' # US dollars a run
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          pr-ref: ${{ inputs.pr }}
          # wiki: true
          # fail-on: critical
