server: http://127.0.0.1:46687
files:
  cache/d44c11930aaa6298fe510213963e0b9c.json: "{\"version\":1,\"writtenAt\":\"2026-12-29T13:55:03.239Z\",\"command\":\"eval\",\"subject\":\"1\",\"checksum\":\"fc1b17c6300921f94dc715eb55c3e544870f537b5c1312895c5386b6895bca7f\",\"payload\":{\"findings\":[{\"id\":\"W-001\",\"file\":\"src/orders.ts\",\"line\":4,\"code_snippet\":\"  return db.raw(\\\"SELECT * FROM orders WHERE id = '\\\" + id + \\\"'\\\");\",\"problem\":\"An id such as `' --> <b>` ends the string, für jeden.\",\"title\":\"The id is injected into SQL\",\"severity\":\"WARNING\",\"confidence\":\"verified\",\"action\":\"Bind the id.\",\"actionability\":\"needs-discussion\",\"confirmed_by\":[\"primary\"],\"fix_class\":\"ASK\",\"frame\":{\"first_line\":2,\"lines\":[\"\",\"export function findOrder(id) {\",\"  return db.raw(\\\"SELECT * FROM orders WHERE id = '\\\" + id + \\\"'\\\");\",\"}\"]},\"line_check\":\"anchored\",\"snippet_check\":\"passed\",\"unverified\":false,\"fingerprint\":\"4e602ec7f42f9242\"}],\"summary\":\"Changes a look-up.\",\"engine\":\"api\",\"model\":\"claude-opus-5-6\",\"notices\":[],\"gates\":{\"anchor\":{\"examined\":1,\"reanchored\":0,\"relocated\":0,\"unanchored\":0},\"snippet\":{\"examined\":1,\"demoted\":0,\"recovered_outside_diff\":0},\"claim\":{\"sent\":0,\"verdicts\":0,\"refuted\":0},\"files\":{\"changed\":1,\"reviewed\":1,\"missing\":[]}},\"passes\":[{\"pass\":\"primary\",\"status\":\"ran\",\"sessions\":1,\"reused\":0}],\"excluded_files\":[],\"partitions\":[]}}"
  cache/sessions/ded27e2e6aae819a649ce96cbb2f8ce6.json: '{"version":1,"writtenAt":"2026-12-29T13:55:03.252Z","command":"eval","subject":"judge","checksum":"d3231dde095a103e06ae6de1c698708eff70351ac9a3f3d4f1a8f23e75823971","payload":{"answer":{"verdicts":[{"pair":0,"reason":"The same.","same":true}]},"trace":[]}}'
  cache/sessions/fffddb6474b02ab86cfe31133dc0ae1b.json: "{\"version\":1,\"writtenAt\":\"2026-12-29T13:55:03.225Z\",\"command\":\"eval\",\"subject\":\"1\",\"checksum\":\"917461d93098aa34292bcb3e862f478ee79fb6604bd4b0a8a3679d127d69b1f7\",\"payload\":{\"answer\":{\"findings\":[{\"file\":\"src/orders.ts\",\"line\":4,\"code_snippet\":\"  return db.raw(\\\"SELECT * FROM orders WHERE id = '\\\" + id + \\\"'\\\");\",\"problem\":\"An id such as `' --> <b>` ends the string, für jeden.\",\"title\":\"The id is injected into SQL\",\"severity\":\"WARNING\",\"confidence\":\"verified\",\"pattern\":\"Use the builder\",\"action\":\"Bind the id.\",\"actionability\":\"auto-fix\"}],\"summary\":\"Changes a look-up.\"},\"trace\":[]}}"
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
