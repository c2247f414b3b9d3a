# Takes the sub-issues of a meta issue to merged code: `gh workflow run Ship -f issue=100`.
#
# 1. Replace REPLACE-ME below with the owner of your copy of planwerk-agent, and pin it to a commit.
# 2. Install a GitHub App with the permissions listed below. The job's own token would start no CI with its pushes.
#    Set the variable APP_CLIENT_ID and the secret APP_PRIVATE_KEY.
# 3. Add the secret ANTHROPIC_API_KEY, and the steps that install your project's toolchain.
#
# Only people with write access can start it. It spends at most PLANWERK_MAX_COST in each round.
name: Ship

on:
  workflow_dispatch:
    inputs:
      issue:
        description: Number of the meta issue
        required: true
      rounds:
        description: The most rounds of 55 minutes
        default: '4'

permissions: {}

concurrency:
  group: planwerk-ship-${{ inputs.issue }}
  cancel-in-progress: false

jobs:
  ship:
    runs-on: ubuntu-24.04
    timeout-minutes: 75
    permissions:
      contents: read
    outputs:
      unfinished: ${{ steps.ship.outputs.unfinished }}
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
      - uses: actions/create-github-app-token@v3.1.1
        id: app
        with:
          client-id: ${{ vars.APP_CLIENT_ID }}
          private-key: ${{ secrets.APP_PRIVATE_KEY }}
          permission-contents: write
          permission-issues: write
          permission-pull-requests: write
          permission-actions: read
          permission-checks: read
          permission-statuses: read
      # An App's token lasts an hour, so a round stops before that and the next one resumes with a new token.
      - name: Ship
        id: ship
        env:
          ISSUE: ${{ inputs.issue }}
          GH_TOKEN: ${{ steps.app.outputs.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          PLANWERK_MAX_COST: '50' # US dollars a round
        run: |
          status=0
          timeout --foreground --signal=INT 55m planwerk-agent ship --yes -- "$ISSUE" || status=$?
          if [ "$status" != 124 ]; then exit "$status"; fi
          echo unfinished=true >>"$GITHUB_OUTPUT"

  next-round:
    needs: ship
    if: needs.ship.outputs.unfinished == 'true'
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: write
    steps:
      - name: Start the next round
        env:
          ISSUE: ${{ inputs.issue }}
          ROUNDS: ${{ inputs.rounds }}
          GH_TOKEN: ${{ github.token }}
        run: |
          if ! [[ $ROUNDS =~ ^([2-9]|[1-9][0-9])$ ]]; then
            echo "::error::That was the last round, and the work is not done. Start the workflow again to go on."
            exit 1
          fi
          gh workflow run "$GITHUB_WORKFLOW" --repo "$GITHUB_REPOSITORY" --ref "$GITHUB_REF_NAME" \
            -f issue="$ISSUE" -f rounds="$((ROUNDS - 1))"
