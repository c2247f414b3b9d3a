# Reviews a pull request, a fork's too, each time someone adds the label `planwerk-review`.
#
# 1. Replace REPLACE-ME below with the owner of your copy of planwerk-agent, and pin it to a commit.
# 2. Add the repository secret ANTHROPIC_API_KEY, and create the label.
# 3. In a public repository, allow pull_request_target in the Actions policies. GitHub blocks it there by default.
#
# Whoever can add a label can make it spend: people with triage access, and apps or workflows that label for others.
# This job has your secrets. Never add a step that checks out or runs the pull request's code.
name: Review on request

on:
  pull_request_target:
    types: [labeled]

permissions: {}

jobs:
  review:
    if: github.event.label.name == 'planwerk-review'
    runs-on: ubuntu-latest
    timeout-minutes: 75
    concurrency:
      group: planwerk-review-${{ github.event.pull_request.number }}
      cancel-in-progress: false
    permissions:
      contents: read
      pull-requests: write
    steps:
      # The default branch, so that the base's .planwerk/config.yaml is read.
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: REPLACE-ME/planwerk-agent@main
        env:
          PLANWERK_MAX_COST: '10' # US dollars a run
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          cache: false # GitHub lets this event save none
