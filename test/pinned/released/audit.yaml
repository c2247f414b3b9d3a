server: http://127.0.0.1:40781
files:
  cache/5b61176fc9d3fc49b9b12f9907211b79.json: "{\"version\":1,\"writtenAt\":\"2026-12-29T13:54:59.109Z\",\"command\":\"audit\",\"subject\":\"acme/shop\",\"checksum\":\"0faa9e3927b025d8d7e7ecd3b6ace3351b2edf0289c4f5b8ff08eca923f882fb\",\"payload\":{\"findings\":[{\"id\":\"W-001\",\"file\":\"src/orders.ts\",\"line\":4,\"code_snippet\":\"  return db.raw(\\\"SELECT * FROM orders WHERE id = '\\\" + id + \\\"'\\\");\",\"problem\":\"An id such as `' --> <b>` ends the string, für jeden.\",\"title\":\"The id is injected into SQL\",\"severity\":\"WARNING\",\"confidence\":\"verified\",\"pattern\":\"Use the builder\",\"action\":\"Bind the id.\",\"actionability\":\"needs-discussion\",\"confirmed_by\":[\"primary\"],\"fix_class\":\"ASK\",\"frame\":{\"first_line\":2,\"lines\":[\"\",\"export function findOrder(id) {\",\"  return db.raw(\\\"SELECT * FROM orders WHERE id = '\\\" + id + \\\"'\\\");\",\"}\"]},\"line_check\":\"anchored\",\"snippet_check\":\"passed\",\"unverified\":false,\"fingerprint\":\"4e602ec7f42f9242\"}],\"summary\":\"Changes a look-up.\",\"engine\":\"api\",\"model\":\"claude-opus-5-6\",\"notices\":[],\"gates\":{\"anchor\":{\"examined\":1,\"reanchored\":0,\"relocated\":0,\"unanchored\":0},\"snippet\":{\"examined\":1,\"demoted\":0,\"recovered_outside_diff\":0},\"claim\":{\"sent\":0,\"verdicts\":0,\"refuted\":0},\"files\":{\"changed\":4,\"reviewed\":4,\"missing\":[]}},\"passes\":[{\"pass\":\"primary\",\"status\":\"ran\",\"sessions\":1,\"reused\":0}],\"excluded_files\":[],\"partitions\":[]}}"
  cache/sessions/3a4556b19ec883483d6bafc3efea4637.json: '{"version":1,"writtenAt":"2026-12-29T13:54:59.178Z","command":"audit","subject":"acme/shop","checksum":"fe86475f7f9f8f46f0b300a9a5f75b19072d7b99fba5f68a88dc4d8c264b1dde","payload":{"answer":{"patterns":[{"rationale":"It recurs.","name":"Tenant filter","area":"security","hint":"A query without a customer","severity":"CRITICAL","applies_to_paths":["src/**"],"what_to_check":"Each query names its customer.","why_it_matters":"Customers see each other.","not_a_finding":"Admin pages.","evidence":[{"path":"src/orders.ts","symbol":"findOrder"}]}]},"trace":[]}}'
  cache/sessions/b69bdfbfe3e10485dcec85d183fd7271.json: "{\"version\":1,\"writtenAt\":\"2026-12-29T13:54:59.103Z\",\"command\":\"audit\",\"subject\":\"acme/shop\",\"checksum\":\"917461d93098aa34292bcb3e862f478ee79fb6604bd4b0a8a3679d127d69b1f7\",\"payload\":{\"answer\":{\"findings\":[{\"file\":\"src/orders.ts\",\"line\":4,\"code_snippet\":\"  return db.raw(\\\"SELECT * FROM orders WHERE id = '\\\" + id + \\\"'\\\");\",\"problem\":\"An id such as `' --> <b>` ends the string, für jeden.\",\"title\":\"The id is injected into SQL\",\"severity\":\"WARNING\",\"confidence\":\"verified\",\"pattern\":\"Use the builder\",\"action\":\"Bind the id.\",\"actionability\":\"auto-fix\"}],\"summary\":\"Changes a look-up.\"},\"trace\":[]}}"
wiki:
  review_patterns/tenant-filter.md: |
    <!-- planwerk-agent: captured from acme/shop#0 -->

    # Review Pattern: Tenant filter

    **Review-Area**: security
    **Detection-Hint**: A query without a customer
    **Severity**: CRITICAL
    **Applies-To-Paths**: src/**
    **Evidence**: `src/orders.ts#findOrder` @ 2e674e77a7dc

    ## What to check

    Each query names its customer.

    ## Why it matters

    Customers see each other.

    ## Not a finding

    Admin pages.
pushed: ""
items: {}
