name: planwerk-agent review
description: Reviews a pull request with Claude, using your team's review patterns and wiki.
branding:
  icon: eye
  color: blue

inputs:
  anthropic-api-key:
    description: The Anthropic API key.
    required: true
  github-token:
    description: 'The token that reads and posts. Posting needs `pull-requests: write`.'
    default: ${{ github.token }}
  pr-ref:
    description: A number, owner/repo#123 or a URL. By default the pull request that started the run.
  patterns:
    description: More pattern sources, one per line or separated by commas.
  wiki:
    description: Whether to read patterns and memory from the wiki. By default the config file decides.
  fail-on:
    description: Fail if a finding is this severe (info, warning, critical or blocking) or the review is incomplete.
  min-severity:
    description: Show only findings of this severity and above. By default the config file decides.
  max-findings:
    description: Show only this many findings; 0 shows all. By default the config file decides.
  format:
    description: markdown, json or sarif. By default the config file decides. Only markdown is posted.
  sarif:
    description: Whether to write a SARIF file as well, whatever the format.
    default: 'false'
  post-inline:
    description: Whether to post the summary and the inline comments. It has no effect with json or sarif.
    default: 'true'
  resolve-outdated:
    description: 'Whether to resolve our outdated threads that nobody answered. It needs `contents: write`.'
    default: 'false'
  thorough:
    description: Whether to add a pass that tries to break the change.
    default: 'false'
  prove:
    description: Whether to run the code of the team's own pull requests in a sandbox, to reproduce each defect.
  local:
    description: Whether to read the commits from the job's checkout when it has them.
    default: 'false'
  structure-model:
    description: The model that repairs answers and merges duplicates.
  structure-effort:
    description: Its effort (low, medium, high, xhigh or max).
  cache:
    description: Whether to keep results and sessions between runs.
    default: 'true'
  binary-path:
    description: A planwerk-agent to run. By default the action builds its own.

outputs:
  findings-count:
    description: The sum of the four counts. Unverified and dismissed findings are in none of them.
    value: ${{ steps.review.outputs.findings-count }}
  blocking-count:
    description: The number of BLOCKING findings.
    value: ${{ steps.review.outputs.blocking-count }}
  critical-count:
    description: The number of CRITICAL findings.
    value: ${{ steps.review.outputs.critical-count }}
  warning-count:
    description: The number of WARNING findings.
    value: ${{ steps.review.outputs.warning-count }}
  info-count:
    description: The number of INFO findings.
    value: ${{ steps.review.outputs.info-count }}
  verdict:
    description: HOLD, INCOMPLETE, REVIEW, RULES-ONLY or MERGE.
    value: ${{ steps.review.outputs.verdict }}
  sarif-file:
    description: The path of the SARIF file, if one was asked for.
    value: ${{ steps.review.outputs.sarif-file }}

# Inputs and event text reach the scripts through `env` alone.
runs:
  using: composite
  steps:
    - name: Check the inputs
      id: prepare
      shell: bash
      env:
        INPUT_PR_REF: ${{ inputs.pr-ref || github.event.pull_request.number }}
        INPUT_CACHE: ${{ inputs.cache }}
        HAS_API_KEY: ${{ inputs.anthropic-api-key != '' }}
      run: node "$GITHUB_ACTION_PATH/.github/action/prepare.js"

    - name: Build planwerk-agent
      if: inputs.binary-path == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/.github/action/build.sh"

    # Never clones/, locks/ or brain/: a fork's run can restore the default branch's caches.
    - name: Restore results and sessions
      if: steps.prepare.outputs.cache-key != ''
      uses: actions/cache/restore@v6
      with:
        key: ${{ steps.prepare.outputs.cache-key }}
        restore-keys: ${{ steps.prepare.outputs.cache-prefix }}
        path: |
          ${{ runner.temp }}/planwerk-cache/*.json
          ${{ runner.temp }}/planwerk-cache/sessions

    - name: Review
      id: review
      shell: bash
      env:
        PLANWERK_CACHE_DIR: ${{ runner.temp }}/planwerk-cache
        INPUT_ANTHROPIC_API_KEY: ${{ inputs.anthropic-api-key }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_PR_REF: ${{ inputs.pr-ref || github.event.pull_request.number }}
        INPUT_PATTERNS: ${{ inputs.patterns }}
        INPUT_WIKI: ${{ inputs.wiki }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_MIN_SEVERITY: ${{ inputs.min-severity }}
        INPUT_MAX_FINDINGS: ${{ inputs.max-findings }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_POST_INLINE: ${{ inputs.post-inline }}
        INPUT_RESOLVE_OUTDATED: ${{ inputs.resolve-outdated }}
        INPUT_THOROUGH: ${{ inputs.thorough }}
        INPUT_PROVE: ${{ inputs.prove }}
        INPUT_LOCAL: ${{ inputs.local }}
        INPUT_STRUCTURE_MODEL: ${{ inputs.structure-model }}
        INPUT_STRUCTURE_EFFORT: ${{ inputs.structure-effort }}
        INPUT_BINARY_PATH: ${{ inputs.binary-path }}
      run: exec node "$GITHUB_ACTION_PATH/.github/action/review.js"

    # After a failure or a cancellation too: the sessions that finished were paid for.
    - name: Save results and sessions
      if: always() && steps.prepare.outputs.cache-key != '' && steps.review.outcome != 'skipped'
      uses: actions/cache/save@v6
      with:
        key: ${{ steps.prepare.outputs.cache-key }}
        path: |
          ${{ runner.temp }}/planwerk-cache/*.json
          ${{ runner.temp }}/planwerk-cache/sessions
