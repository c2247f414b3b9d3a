server: http://127.0.0.1:37939
files:
  cache/69f88ef8d07d5a8666756c100ec811f4.json: '{"version":1,"writtenAt":"2026-12-29T13:55:00.877Z","command":"gap-analysis","subject":"acme/shop","checksum":"b130ee20cb11f973d6535a9198f00974ac09226164ebef5f11573bfb29704081","payload":{"features":[{"feature_id":"SH-1","feature_file":".planwerk/completed/SH-1.json","title":"Orders","summary":"All of it is there.","gaps":[]}],"not_checked":[],"cached":false}}'
  cache/sessions/7bd625af5390e7dd7ee3efc817e42fa3.json: '{"version":1,"writtenAt":"2026-12-29T13:55:00.875Z","command":"gap-analysis","subject":"acme/shop","checksum":"12a90e97bc7aefadd9a557808667cdd906df6074e06a5a67ab58395da977b83e","payload":{"answer":{"gaps":[],"summary":"All of it is there."},"trace":[]}}'
wiki: {}
pushed: ""
items: {}
