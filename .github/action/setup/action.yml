name: Set up planwerk-agent
description: Builds planwerk-agent and puts it on PATH for the job's later steps.

runs:
  using: composite
  steps:
    - name: Build planwerk-agent
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/../build.sh"

    - name: Put it on PATH
      shell: bash
      run: |
        mkdir -p "$RUNNER_TEMP/planwerk-bin"
        ln -sf "$GITHUB_ACTION_PATH/../../../bin/planwerk-agent.cjs" "$RUNNER_TEMP/planwerk-bin/planwerk-agent"
        echo "$RUNNER_TEMP/planwerk-bin" >>"$GITHUB_PATH"
