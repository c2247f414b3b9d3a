name: Summarise audits
description: Writes one job summary for many audits, and fails if one of them failed, is missing or is incomplete.

inputs:
  repositories:
    description: A JSON list of the names that were to be audited.
    required: true
  path:
    description: The folder that holds each one's <name>.json and <name>.log.
    required: true

runs:
  using: composite
  steps:
    - name: Summarise
      shell: bash
      env:
        INPUT_REPOSITORIES: ${{ inputs.repositories }}
        INPUT_PATH: ${{ inputs.path }}
      run: node "$GITHUB_ACTION_PATH/summarise.js"
