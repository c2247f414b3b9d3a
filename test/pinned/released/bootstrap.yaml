server: http://127.0.0.1:40059
files:
  cache/sessions/23d80351aafb40bfdcd9607fbe4b040b.json: '{"version":1,"writtenAt":"2026-12-29T13:55:06.744Z","command":"bootstrap","subject":"acme/shop","checksum":"87099980523bed284140f63caf399bdbf89eeda300b24d31e9f276945ee7db76","payload":{"answer":{"patterns":[],"memory":[]},"trace":[]}}'
  cache/sessions/3ff4f47ceedc97ad4792820223bbe8cf.json: '{"version":1,"writtenAt":"2026-12-29T13:55:06.849Z","command":"bootstrap","subject":"acme/shop","checksum":"89f1b6dce7433a6d0884a80e029c3ff42e93b88631fbeb24f152cda6978c0b6b","payload":{"answer":{"verdicts":[{"path":"memory/orders-are-never-deleted.md","reason":"It holds.","verdict":"accept"}]},"trace":[]}}'
  cache/sessions/ab1a34afb06c5b9673b3cfd071d0325b.json: '{"version":1,"writtenAt":"2026-12-29T13:55:06.816Z","command":"bootstrap","subject":"acme/shop","checksum":"452377c3f05779f901726d48ec20f05860bf864683e774f1c8cd25b345674e3e","payload":{"answer":{"patterns":[],"memory":[{"rationale":"Reports depend on it.","title":"Orders are never deleted","summary":"A cancelled order stays in its table.","body":"Auditors ask for them."}]},"trace":[]}}'
  cwd/.planwerk-brain-sync/.gitignore: |
    *
  cwd/.planwerk-brain-sync/pages/memory/cents.md: |
    # Money is in cents

    **Summary**: Amounts are whole cents.

    Floats drifted.
  cwd/.planwerk-brain-sync/pages/memory/orders-are-never-deleted.md: |
    # Orders are never deleted

    **Summary**: A cancelled order stays in its table.

    Auditors ask for them.
  cwd/.planwerk-brain-sync/pages/review_patterns/builder.md: |
    # Review Pattern: Use the builder

    **Severity**: WARNING

    ## What to check

    No SQL is built from strings.
  cwd/.planwerk-brain-sync/state.json: |
    {
      "version": 1,
      "repo": "acme/shop",
      "wiki_repo": "acme/shop",
      "wiki_commit": "5753464c6aa6c19da5ceeb7c16ab6dcc82e535b6",
      "units": [
        {
          "key": "commits-867d8c10de88-867d8c10de88",
          "title": "1 commit: Update main",
          "commits": [
            "867d8c10de8849efce8bbe89161ddba4c0b5e3d5"
          ],
          "proposed": 0,
          "accepted": 0,
          "rejected": [],
          "finished_at": "2026-12-29T13:55:06Z"
        },
        {
          "key": "issue-1",
          "title": "Cancel orders",
          "proposed": 1,
          "accepted": 1,
          "rejected": [],
          "finished_at": "2026-12-29T13:55:06Z"
        }
      ],
      "pages": {
        "memory/cents.md": {
          "source": "",
          "base_sha256": "9e43a70ec24ca617415babd40089def7c2bf1260c4284a6445763caa17d057c2",
          "diverged": false
        },
        "review_patterns/builder.md": {
          "source": "",
          "base_sha256": "86246aa5a7a546c7f26fe6ee81b10a644fbd9e78c56b587a76061ea4db724de8",
          "diverged": false
        },
        "memory/orders-are-never-deleted.md": {
          "base_sha256": "",
          "diverged": false,
          "source": "acme/shop#1"
        }
      },
      "usage": {
        "calls": 3,
        "input_tokens": 3000,
        "output_tokens": 300,
        "cache_read_input_tokens": 0,
        "cache_creation_input_tokens": 0,
        "est_cost_usd": 0.00045
      }
    }
wiki: {}
pushed: ""
items:
  "1":
    title: Cancel orders
    body: |
      Support needs it.

      ## Acceptance Criteria

      - [ ] An order can be cancelled
    comments:
      - We never delete an order.
