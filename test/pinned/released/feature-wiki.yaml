server: http://127.0.0.1:36205
files:
  cwd/.agent-serve/wiki/.ledger/acme/shop/1.json: |
    {
      "version": 1,
      "pull": "acme/shop#1",
      "title": "Speed up look-ups",
      "merged_at": "2026-01-01T00:00:07Z",
      "ingested_at": "2026-12-29T13:55:42.785Z",
      "pages": [
        "features/order-look-up"
      ],
      "reason": "A feature.",
      "added": [],
      "removed": []
    }
  cwd/.agent-serve/wiki/.local/.gitignore: |
    *
  cwd/.agent-serve/wiki/.local/conversations/5c73cb7a.json: '{"version":1,"id":"5c73cb7a","updated_at":"2026-12-29T13:55:43.049Z","turns":[{"question":"How are orders found?","citations":[{"page":"features/order-look-up","quote":"is plain SQL"}],"answer":"With SQL.","basis":"wiki"}]}'
  cwd/.agent-serve/wiki/digests/2026-01-01.md: |
    <!-- planwerk-agent:feature-digest v1 until=2026-01-01T23:59:59.999Z -->

    # Digest for 2026-01-01

    ## [Order look-up](../features/order-look-up.md)

    - 2026-01-01: Skipped the builder. ([acme/shop#1](http://127.0.0.1:36205/acme/shop/pull/1))
  cwd/.agent-serve/wiki/features/order-look-up.md: |
    <!-- planwerk-agent:feature v1 -->

    # Order look-up

    Support finds an order by its id.

    ## How it works

    The query in `src/orders.ts` is plain SQL.

    ## Changelog

    - 2026-01-01: Skipped the builder. ([acme/shop#1](http://127.0.0.1:36205/acme/shop/pull/1))
  cwd/.agent-serve/wiki/index.md: |
    <!-- planwerk-agent:feature-index v1. Generated: edits here are replaced. -->

    # Features

    - [Order look-up](features/order-look-up.md): Support finds an order by its id. (2026-01-01)

    ## Recent digests

    - [2026-01-01](digests/2026-01-01.md)
wiki: {}
pushed: ""
items:
  "1":
    title: Speed up look-ups
    body: The builder is slow.
    head: feature
    draft: false
    comments: []
    threads: []
