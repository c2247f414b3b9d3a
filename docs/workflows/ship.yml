# Takes the sub-issues of a meta issue to merged code: `gh workflow run Ship -f issue=100`.
#
# 1. Replace REPLACE-ME below with the owner of your copy of planwerk-agent, and pin it to a commit.
# 2. Install a GitHub App that may write contents, issues, pull requests and actions, and read checks and statuses.
#    The job's own token would start no CI with its pushes. Set the variable APP_CLIENT_ID and the secret APP_PRIVATE_KEY.
# 3. Add the secret ANTHROPIC_API_KEY, and the steps that install your project's toolchain.
#
# Only people with write access can start it. If it stops, start it again to go on.
name: Ship

on:
  workflow_dispatch:
    inputs:
      issue:
        description: Number of the meta issue
        required: true

permissions: {}

concurrency:
  group: planwerk-ship-${{ inputs.issue }}
  cancel-in-progress: false

jobs:
  ship:
    runs-on: ubuntu-24.04
    timeout-minutes: 360
    permissions:
      contents: read
    steps:
      # For .planwerk/config.yaml. Claude works in a copy of its own.
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: REPLACE-ME/planwerk-agent/.github/action/setup@main
      - name: Install the sandbox
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap socat ripgrep
          # Ubuntu 24.04 denies bubblewrap the user namespaces that it needs.
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Ship
        run: exec planwerk-agent ship --yes -- "$ISSUE"
        env:
          ISSUE: ${{ inputs.issue }}
          PLANWERK_APP_ID: ${{ vars.APP_CLIENT_ID }}
          PLANWERK_APP_PRIVATE_KEY: ${{ secrets.APP_PRIVATE_KEY }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          PLANWERK_MAX_COST: '100' # US dollars
