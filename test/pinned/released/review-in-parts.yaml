server: http://127.0.0.1:44255
files:
  cache/685072f856464d7ba51419948ab486c3.json: '{"version":1,"writtenAt":"2026-12-29T13:54:58.222Z","command":"review","subject":"acme/shop#1","checksum":"a6bdac7ab24a1295130a46929755557ee688881448e049507f20527a66d478be","payload":{"findings":[],"summary":"Changes a look-up.","engine":"api","model":"claude-opus-5-6","notices":[],"gates":{"anchor":{"examined":0,"reanchored":0,"relocated":0,"unanchored":0},"snippet":{"examined":0,"demoted":0,"recovered_outside_diff":0},"claim":{"sent":0,"verdicts":0,"refuted":0},"files":{"changed":2,"reviewed":2,"missing":[]}},"passes":[{"pass":"primary","status":"ran","sessions":2,"reused":0},{"pass":"compliance","status":"ran","sessions":1,"reused":0}],"excluded_files":[],"partitions":[{"files":1,"lines":1,"findings":0,"label":"lib/tax.ts","reused":false},{"files":1,"lines":2,"findings":0,"label":"src/orders.ts","reused":false}]}}'
  cache/sessions/09fd2b3203ab41b7587f41e31cb6c7f4.json: '{"version":1,"writtenAt":"2026-12-29T13:54:58.218Z","command":"review","subject":"acme/shop#1","checksum":"f0b55c45e326ef28352fcf299b6bed386afb2bc66e170286db1f4fb007afba2f","payload":{"answer":{"findings":[],"summary":"Changes a look-up."},"trace":[]}}'
  cache/sessions/1c76687ad2b22c3d52cce43412964f17.json: '{"version":1,"writtenAt":"2026-12-29T13:54:58.216Z","command":"review","subject":"acme/shop#1","checksum":"f0b55c45e326ef28352fcf299b6bed386afb2bc66e170286db1f4fb007afba2f","payload":{"answer":{"findings":[],"summary":"Changes a look-up."},"trace":[]}}'
  cache/sessions/5f442d16d07ad39fe12738bf2ed13036.json: '{"version":1,"writtenAt":"2026-12-29T13:54:58.219Z","command":"review","subject":"acme/shop#1","checksum":"f0b55c45e326ef28352fcf299b6bed386afb2bc66e170286db1f4fb007afba2f","payload":{"answer":{"findings":[],"summary":"Changes a look-up."},"trace":[]}}'
wiki: {}
pushed: ""
items:
  "1":
    title: "SH-1: Speed up look-ups"
    body: The builder is slow.
    head: feature
    draft: false
    comments: []
    threads: []
