# The patterns in review_patterns/ are this project's conventions. There is no wiki.
wiki:
  enabled: false

claude:
  # US dollars for one run.
  max-cost: 20
