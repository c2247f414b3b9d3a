server: http://127.0.0.1:46201
files:
  cache/68373a0cd95d14a1f9f7fc2dc2891275.json: "{\"version\":1,\"writtenAt\":\"2026-12-29T13:54:57.374Z\",\"command\":\"review\",\"subject\":\"acme/shop#1\",\"checksum\":\"572f27709bcf8da25df3ea364cd751c249b7081896c935b08c114c0142c03564\",\"payload\":{\"findings\":[{\"id\":\"W-001\",\"file\":\"src/orders.ts\",\"line\":4,\"code_snippet\":\"  return db.raw(\\\"SELECT * FROM orders WHERE id = '\\\" + id + \\\"'\\\");\",\"problem\":\"An id such as `' --> <b>` ends the string, für jeden.\",\"title\":\"The id is injected into SQL\",\"severity\":\"WARNING\",\"confidence\":\"verified\",\"pattern\":\"Use the builder\",\"action\":\"Bind the id.\",\"actionability\":\"needs-discussion\",\"confirmed_by\":[\"primary\"],\"fix_class\":\"ASK\",\"frame\":{\"first_line\":2,\"lines\":[\"\",\"export function findOrder(id) {\",\"  return db.raw(\\\"SELECT * FROM orders WHERE id = '\\\" + id + \\\"'\\\");\",\"}\"]},\"line_check\":\"anchored\",\"snippet_check\":\"passed\",\"unverified\":false,\"fingerprint\":\"4e602ec7f42f9242\"}],\"summary\":\"Changes a look-up.\",\"engine\":\"api\",\"model\":\"claude-opus-5-6\",\"notices\":[],\"gates\":{\"anchor\":{\"examined\":1,\"reanchored\":0,\"relocated\":0,\"unanchored\":0},\"snippet\":{\"examined\":1,\"demoted\":0,\"recovered_outside_diff\":0},\"claim\":{\"sent\":0,\"verdicts\":0,\"refuted\":0},\"files\":{\"changed\":1,\"reviewed\":1,\"missing\":[]}},\"passes\":[{\"pass\":\"primary\",\"status\":\"ran\",\"sessions\":1,\"reused\":0}],\"excluded_files\":[],\"partitions\":[]}}"
  cache/sessions/3a4556b19ec883483d6bafc3efea4637.json: '{"version":1,"writtenAt":"2026-12-29T13:54:57.511Z","command":"review","subject":"acme/shop#1","checksum":"fe86475f7f9f8f46f0b300a9a5f75b19072d7b99fba5f68a88dc4d8c264b1dde","payload":{"answer":{"patterns":[{"rationale":"It recurs.","name":"Tenant filter","area":"security","hint":"A query without a customer","severity":"CRITICAL","applies_to_paths":["src/**"],"what_to_check":"Each query names its customer.","why_it_matters":"Customers see each other.","not_a_finding":"Admin pages.","evidence":[{"path":"src/orders.ts","symbol":"findOrder"}]}]},"trace":[]}}'
  cache/sessions/556a3e4c8e5dc278b23863494a04fd81.json: "{\"version\":1,\"writtenAt\":\"2026-12-29T13:54:57.360Z\",\"command\":\"review\",\"subject\":\"acme/shop#1\",\"checksum\":\"917461d93098aa34292bcb3e862f478ee79fb6604bd4b0a8a3679d127d69b1f7\",\"payload\":{\"answer\":{\"findings\":[{\"file\":\"src/orders.ts\",\"line\":4,\"code_snippet\":\"  return db.raw(\\\"SELECT * FROM orders WHERE id = '\\\" + id + \\\"'\\\");\",\"problem\":\"An id such as `' --> <b>` ends the string, für jeden.\",\"title\":\"The id is injected into SQL\",\"severity\":\"WARNING\",\"confidence\":\"verified\",\"pattern\":\"Use the builder\",\"action\":\"Bind the id.\",\"actionability\":\"auto-fix\"}],\"summary\":\"Changes a look-up.\"},\"trace\":[]}}"
  data/planwerk-agent/proposals/110656072ff2.json: |
    {
      "version": 1,
      "id": "110656072ff2",
      "kept_at": "2026-12-29T13:54:57.537Z",
      "command": "review",
      "source": "acme/shop#1",
      "wiki": {
        "kind": "github",
        "server": "http://127.0.0.1:46201",
        "repo": "acme/shop"
      },
      "path": "review_patterns/tenant-filter.md",
      "kind": "new",
      "title": "Tenant filter",
      "body": "<!-- planwerk-agent: captured from acme/shop#1 -->\n\n# Review Pattern: Tenant filter\n\n**Review-Area**: security\n**Detection-Hint**: A query without a customer\n**Severity**: CRITICAL\n**Applies-To-Paths**: src/**\n**Evidence**: `src/orders.ts#findOrder` @ f8bd73cbb3fb\n\n## What to check\n\nEach query names its customer.\n\n## Why it matters\n\nCustomers see each other.\n\n## Not a finding\n\nAdmin pages.\n",
      "rationale": "It recurs."
    }
wiki: {}
pushed: ""
items:
  "1":
    title: Speed up look-ups
    body: The builder is slow.
    head: feature
    draft: false
    comments:
      - |-
        # Review: acme/shop#1

        > *Speed up look-ups*
        > Reviewed by planwerk-agent 0.1.0 with Claude:claude-opus-5-6
        > Wiki: acme/shop.wiki @ 5753464

        <!-- planwerk-agent: blocking=0 critical=0 warning=1 info=0 unverified=0 recommendation=REVIEW -->

        > [!WARNING]
        > **REVIEW**: Look at the warnings before merging.

        Reviewed [`f8bd73c`](http://127.0.0.1:46201/acme/shop/commit/f8bd73cbb3fbd99b4afbcf63cd61bdb7c0a42071): 1 new.

        Changes a look-up.

        ## New (1)

        ### W-001: The id is injected into SQL

        **File**: [`src/orders.ts:4`](http://127.0.0.1:46201/acme/shop/blob/f8bd73cbb3fbd99b4afbcf63cd61bdb7c0a42071/src/orders.ts?plain=1#L4) — **Severity**: WARNING — **Fix**: ASK — **Confidence**: verified — **Pattern**: Use the builder — **Discussion**: [thread](http://127.0.0.1:46201/acme/shop/pull/1#discussion_r3000000005)

        **Problem**: An id such as `' --> <b>` ends the string, für jeden.

        **Code**:

        ```ts
          return db.raw("SELECT * FROM orders WHERE id = '" + id + "'");
        ```

        **Action Required**: Bind the id.

        <details>
        <summary>About this run</summary>

        | Blocking | Critical | Warning | Info | Unverified |
        | --- | --- | --- | --- | --- |
        | 0 | 0 | 1 | 0 | 0 |

        **Passes**: primary

        </details>

        ---
        _Review generated by planwerk-agent 0.1.0 review with Claude:claude-opus-5-6_

        <!-- planwerk-agent-data
        {"version":1,"commit_sha":"f8bd73cbb3fbd99b4afbcf63cd61bdb7c0a42071","wiki_commit":"5753464c6aa6c19da5ceeb7c16ab6dcc82e535b6","recommendation":"REVIEW","counts":{"blocking":0,"critical":0,"warning":1,"info":0,"unverified":0},"findings":[{"id":"W-001","file":"src/orders.ts","line":4,"code_snippet":"  return db.raw(\"SELECT * FROM orders WHERE id = '\" + id + \"'\");","problem":"An id such as `' --\u003e \u003cb\u003e` ends the string, für jeden.","title":"The id is injected into SQL","severity":"WARNING","confidence":"verified","pattern":"Use the builder","action":"Bind the id.","actionability":"needs-discussion","confirmed_by":["primary"],"fix_class":"ASK","line_check":"anchored","snippet_check":"passed","unverified":false,"fingerprint":"4e602ec7f42f9242"}],"gates":{"anchor":{"examined":1,"reanchored":0,"relocated":0,"unanchored":0},"snippet":{"examined":1,"demoted":0,"recovered_outside_diff":0},"claim":{"sent":0,"verdicts":0,"refuted":0},"files":{"changed":1,"reviewed":1,"missing":[]}},"passes":[{"pass":"primary","status":"ran","sessions":1,"reused":0}],"excluded_files":[],"usage":{"calls":1,"input_tokens":1000,"output_tokens":100,"cache_read_input_tokens":0,"cache_creation_input_tokens":0,"est_cost_usd":0.006,"passes":[{"pass":"primary","calls":1,"input_tokens":1000,"output_tokens":100,"cache_read_input_tokens":0,"cache_creation_input_tokens":0,"est_cost_usd":0.006,"num_turns":1,"tool_uses":0}]},"omitted":[],"state":{"baseline":"f8bd73cbb3fbd99b4afbcf63cd61bdb7c0a42071","open":[{"key":"4e602ec7f42f9242","severity":"WARNING","confidence":"verified","title":"The id is injected into SQL","problem":"An id such as `' --\u003e \u003cb\u003e` ends the string, für jeden.","action":"Bind the id.","pattern":"Use the builder","file":"src/orders.ts","line":4,"code":{"hash":"dhdrf5","above":"1v7nt0l","around":"584370"},"passes":["primary"],"since":"f8bd73c"}],"fixed":[]}}
        -->

        <!-- planwerk-agent -->
      - |-
        # Captured Knowledge: acme/shop

        ## Proposed Review Patterns (1)

        ### Tenant filter

        **Page**: `review_patterns/tenant-filter.md` (new)

        **Rationale**: It recurs.

        ```markdown
        <!-- planwerk-agent: captured from acme/shop#1 -->

        # Review Pattern: Tenant filter

        **Review-Area**: security
        **Detection-Hint**: A query without a customer
        **Severity**: CRITICAL
        **Applies-To-Paths**: src/**
        **Evidence**: `src/orders.ts#findOrder` @ f8bd73cbb3fb

        ## What to check

        Each query names its customer.

        ## Why it matters

        Customers see each other.

        ## Not a finding

        Admin pages.
        ```

        Nothing was written to the wiki. Add the pages worth keeping by hand.

        ---
        _Proposals generated by planwerk-agent 0.1.0 review with Claude:claude-opus-5-6_

        <!-- planwerk-agent-capture -->
    threads:
      - path: src/orders.ts
        line: 4
        comments:
          - |-
            **WARNING**: The id is injected into SQL

            **Problem**: An id such as `' --> <b>` ends the string, für jeden.

            **Action Required**: Bind the id.

            **Pattern**: Use the builder

            <!-- planwerk-agent-inline -->
            <!-- planwerk-agent-finding:4e602ec7f42f9242 -->
            <!-- planwerk-agent-thread {"version":1,"key":"4e602ec7f42f9242","severity":"WARNING","confidence":"verified","title":"The id is injected into SQL","problem":"An id such as `' --\u003e \u003cb\u003e` ends the string, für jeden.","action":"Bind the id.","pattern":"Use the builder","file":"src/orders.ts","line":4,"code":{"hash":"dhdrf5","above":"1v7nt0l","around":"584370"},"passes":["primary"],"since":"f8bd73c"} -->
