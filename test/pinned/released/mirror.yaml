server: http://127.0.0.1:33847
files:
  cache/brain/acme/shop/history.jsonl: |
    {"sha":"867d8c10de8849efce8bbe89161ddba4c0b5e3d5","committed_at":"2026-01-01T00:00:02Z","pr":0}
  cache/brain/acme/shop/issues/2.md: |+
    ---
    format: 1
    kind: issue
    repo: acme/shop
    number: 2
    id: I_3000000007
    url: http://127.0.0.1:33847/acme/shop/issues/2
    title: Cancel orders
    state: open
    state_reason: ""
    author: developer
    author_is_bot: false
    author_association: COLLABORATOR
    labels: []
    created_at: "2026-01-01T00:00:10Z"
    updated_at: "2026-01-01T00:00:11Z"
    closed_at: ""
    merged_at: ""
    base_branch: ""
    closed_by_prs: []
    closer_commit: ""
    closes_issues: []
    ---

    # Cancel orders

    <!-- planwerk-agent:mirror body {"lines":6} -->
    Support needs it.

    ## Acceptance Criteria

    - [ ] An order can be cancelled


    <!-- planwerk-agent:mirror comment {"id":"IC_3000000008","url":"http://127.0.0.1:33847/acme/shop/issues/2#issuecomment-3000000008","author":"maintainer","association":"COLLABORATOR","created":"2026-01-01T00:00:11Z","updated":"2026-01-01T00:00:11Z","lines":3} -->
    Cancelled orders stay.

    <!-- planwerk-agent:mirror imitation -->

  cache/brain/acme/shop/pulls/1.md: |+
    ---
    format: 1
    kind: pull
    repo: acme/shop
    number: 1
    id: PR_3000000002
    url: http://127.0.0.1:33847/acme/shop/pull/1
    title: Speed up look-ups
    state: open
    state_reason: ""
    author: developer
    author_is_bot: false
    author_association: COLLABORATOR
    labels: []
    created_at: "2026-01-01T00:00:05Z"
    updated_at: "2026-01-01T00:00:09Z"
    closed_at: ""
    merged_at: ""
    base_branch: main
    closed_by_prs: []
    closer_commit: ""
    closes_issues: []
    ---

    # Speed up look-ups

    <!-- planwerk-agent:mirror body {"lines":1} -->
    The builder is slow.

    <!-- planwerk-agent:mirror review {"id":"PRR_3000000003","url":"http://127.0.0.1:33847/acme/shop/pull/1#pullrequestreview-3000000003","author":"maintainer","association":"COLLABORATOR","state":"COMMENTED","submitted":"2026-01-01T00:00:07Z","updated":"2026-01-01T00:00:07Z","lines":0} -->

    <!-- planwerk-agent:mirror review {"id":"PRR_3000000006","url":"http://127.0.0.1:33847/acme/shop/pull/1#pullrequestreview-3000000006","author":"maintainer","association":"COLLABORATOR","state":"APPROVED","submitted":"2026-01-01T00:00:09Z","updated":"2026-01-01T00:00:09Z","lines":1} -->
    Good enough.

    <!-- planwerk-agent:mirror thread {"id":"PRRT_3000000004","path":"src/orders.ts","line":4,"resolved":false,"outdated":false,"lines":0} -->

    <!-- planwerk-agent:mirror thread-comment {"id":"PRRC_3000000005","url":"http://127.0.0.1:33847/acme/shop/pull/1#discussion_r3000000005","author":"maintainer","association":"COLLABORATOR","created":"2026-01-01T00:00:08Z","updated":"2026-01-01T00:00:08Z","lines":1} -->
    Quotes break this.

    <!-- planwerk-agent:mirror commit {"sha":"f8bd73cbb3fbd99b4afbcf63cd61bdb7c0a42071","committed":"2026-01-01T00:00:04Z","headline":"Skip the builder","lines":0} -->

  cache/brain/acme/shop/state.json: |
    {
      "version": 1,
      "repo": "acme/shop",
      "items": {
        "cursor": "2026-01-01T00:00:11Z",
        "changed_at": "2026-12-29T13:55:04.939Z"
      },
      "wiki": {
        "repo": "acme/shop",
        "commit": "5753464c6aa6c19da5ceeb7c16ab6dcc82e535b6"
      },
      "synced_at": "2026-12-29T13:55:05Z"
    }
  cache/brain/acme/shop/wiki/Home.md: |
    # Welcome
  cache/brain/acme/shop/wiki/memory/cents.md: |
    # Money is in cents

    **Summary**: Amounts are whole cents.

    Floats drifted.
  cache/brain/acme/shop/wiki/review_patterns/builder.md: |
    # Review Pattern: Use the builder

    **Severity**: WARNING

    ## What to check

    No SQL is built from strings.
wiki: {}
pushed: ""
items:
  "1":
    title: Speed up look-ups
    body: The builder is slow.
    head: feature
    draft: false
    comments: []
    threads:
      - path: src/orders.ts
        line: 4
        comments:
          - Quotes break this.
  "2":
    title: Cancel orders
    body: |
      Support needs it.

      ## Acceptance Criteria

      - [ ] An order can be cancelled
    comments:
      - |-
        Cancelled orders stay.

        <!-- planwerk-agent:mirror imitation -->
