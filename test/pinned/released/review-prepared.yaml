server: http://127.0.0.1:37457
files:
  cache/350b296d418c997f8eec1d5a17a950c3.json: '{"version":1,"writtenAt":"2026-12-29T13:55:01.391Z","command":"review-prepared","subject":"acme/shop","checksum":"daeb112cf9cd90f1770a220ee6937e732001aaa967f812756a933e5c5ca6c2d7","payload":{"features":[{"feature_id":"SH-1","feature_file":".planwerk/features/SH-1.json","title":"Orders","summary":"Ready to build.","findings":[]}],"not_checked":[],"cached":false}}'
  cache/sessions/83b9f914d1525fcb407aa620894242a2.json: '{"version":1,"writtenAt":"2026-12-29T13:55:01.384Z","command":"review-prepared","subject":"acme/shop","checksum":"cfb788e1aad5b31aefc60224c374907475f557886819080df2487c40f9e0fb69","payload":{"answer":{"findings":[],"summary":"Ready to build."},"trace":[]}}'
wiki: {}
pushed: ""
items: {}
