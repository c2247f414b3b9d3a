# Keeps the feature wiki on the branch `feature-wiki`, with no server.
#
# 1. Replace REPLACE-ME below with the owner of your copy of planwerk-agent, and pin it to a commit.
# 2. Set the variable FEATURE_WIKI_SINCE to the first day of merges to take in, as yyyy-mm-dd.
# 3. Add the secret ANTHROPIC_API_KEY.
#
# Each run takes in every merge that the branch's ledger lacks, so a run that is cancelled or skipped loses none.
# Whoever can merge can make it spend.
name: Feature wiki

on:
  push:
    branches: [main]
  schedule:
    - cron: '23 17 * * *'
  workflow_dispatch:

permissions: {}

concurrency:
  group: planwerk-feature-wiki
  cancel-in-progress: false

jobs:
  update:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
      pull-requests: read
    env:
      CODEBASE_WIKI_DIR: ${{ github.workspace }}
    steps:
      - uses: REPLACE-ME/planwerk-agent/.github/action/setup@main
      - uses: actions/checkout@v7
      - name: Open the store
        id: store
        run: |
          tip=$(git ls-remote origin refs/heads/feature-wiki)
          if [ -n "$tip" ]; then
            git fetch origin refs/heads/feature-wiki
            git switch --force-create feature-wiki FETCH_HEAD
          else
            git switch --orphan feature-wiki
          fi
      - name: Take in the merges
        timeout-minutes: 50
        env:
          SINCE: ${{ vars.FEATURE_WIKI_SINCE }}
          GH_TOKEN: ${{ github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          PLANWERK_MAX_COST: '10' # US dollars a run; the next one goes on from there
        run: exec planwerk-agent feature-wiki backfill --since "$SINCE" -- "$GITHUB_REPOSITORY"
      # After a failure or a cancellation too, to keep what was paid for. The digest first finishes a half-done write.
      - name: Push the store
        if: always() && steps.store.outcome == 'success'
        run: |
          planwerk-agent feature-wiki digest
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git add --all
          if git diff --cached --quiet; then exit 0; fi
          git commit --quiet --message 'Update the feature wiki'
          # Never forced. If an edit conflicts, this fails and the next run takes those merges in again.
          if ! git push origin feature-wiki; then
            git pull --rebase origin feature-wiki
            git push origin feature-wiki
          fi
