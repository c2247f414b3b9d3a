# Does what a comment with @planwerk asks, if its author has write access.
#
# 1. Replace REPLACE-ME below with the owner of your copy of planwerk-agent, and pin it to a commit.
# 2. Add the secret ANTHROPIC_API_KEY, and the steps that install your project's toolchain.
# 3. The job's own token starts no CI with its pushes. For that, install a GitHub App with the permissions listed
#    below, and set the variable APP_CLIENT_ID and the secret APP_PRIVATE_KEY.
name: Respond

on:
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  issues:
    types: [opened]

permissions: {}

# A group keeps only one waiting run, so a wider one would drop mentions.
concurrency:
  group: planwerk-respond-${{ github.event.comment.id || github.event.review.id || github.event.issue.id }}
  cancel-in-progress: false

jobs:
  respond:
    # This only saves a runner. The command decides who is answered.
    if: >-
      github.event.sender.type != 'Bot' &&
      contains(github.event.comment.body || github.event.review.body || github.event.issue.body, '@planwerk')
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: write
      issues: write
      pull-requests: write
      actions: write
      checks: read
      statuses: read
    steps:
      # For .planwerk/config.yaml, and never the pull request's. Claude works in a copy of its own.
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: REPLACE-ME/planwerk-agent/.github/action/setup@main
      - name: Install the sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap socat ripgrep
          # Ubuntu 24.04 denies bubblewrap the user namespaces that it needs.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: exec planwerk-agent respond
        env:
          GH_TOKEN: ${{ github.token }}
          PLANWERK_APP_ID: ${{ vars.APP_CLIENT_ID }}
          PLANWERK_APP_PRIVATE_KEY: ${{ vars.APP_CLIENT_ID && secrets.APP_PRIVATE_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          PLANWERK_MAX_COST: '20' # US dollars a mention
