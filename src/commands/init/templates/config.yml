# Settings for planwerk-agent. A flag beats this file, which beats an environment variable.
# `planwerk-agent config show` prints what is in effect, and `planwerk-agent schema config` a JSON Schema of all keys.
# A pull request is reviewed with this file as it is on the base branch.

wiki:
  # Read review patterns and project memory from the repository's GitHub Wiki.
  # First restrict editing to collaborators (Settings, Features): whoever can edit it steers the reviews.
  # enabled: true
  # Share the wiki of another repository.
  # repo: acme/handbook

review:
  # Show only findings of this severity and above: info, warning, critical or blocking.
  # min-severity: warning
  # Show only the most severe findings.
  # max-findings: 20
  # Patterns besides those in .planwerk/review_patterns.
  # patterns:
  #   - github:acme/review-patterns/backend@v2

claude:
  # Stop a run once it has cost this many US dollars. It replaces the workflow's PLANWERK_MAX_COST.
  # max-cost: 5
