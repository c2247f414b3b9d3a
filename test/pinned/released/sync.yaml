server: http://127.0.0.1:42227
files:
  cache/sessions/a7eb591b1560a221c2166ac3418422dc.json: '{"version":1,"writtenAt":"2026-12-29T13:55:02.681Z","command":"sync","subject":"acme/shop","checksum":"7933c4654f459a5063760d56bc2331f3a4be55cd91c38fba13da09a8f77bf3c2","payload":{"answer":{"entries":[{"path":"memory/cents.md","reason":"No money is left.","classification":"stale","superseded_by":"","missing_files":[],"confidence":"verified"}]},"trace":[{"tool":"read_page","input":{"path":"memory/cents.md"},"result":"8b067396ebe9c8a608b10ac8e8db5f46"}]}}'
wiki: {}
pushed: ""
items: {}
