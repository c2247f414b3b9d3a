server: http://127.0.0.1:45933
files:
  cache/4421bc06d4ee12e8ff218c3c6f748fdc.json: '{"version":1,"writtenAt":"2026-12-29T13:55:01.893Z","command":"glossary","subject":"acme/shop","checksum":"1dce3e8d61e84b88cbd8cecd7a003c1e63004c7acd50704f625ff2bc589d5026","payload":{"terms":[{"term":"Order","file":"src/orders.ts","definition":"What was bought.","avoid":[]}],"name":"Shop","description":"Sells things.","unfound":[]}}'
  cache/sessions/42e135073245a8f1cabbbb58ad994356.json: '{"version":1,"writtenAt":"2026-12-29T13:55:01.878Z","command":"glossary","subject":"acme/shop","checksum":"d9d538c8c695796d74ee6583bf2e7d64b0461835e73c0542eb62ca2640456e7d","payload":{"answer":{"terms":[{"term":"Order","file":"src/orders.ts","definition":"What was bought.","avoid":[]}],"name":"Shop","description":"Sells things."},"trace":[]}}'
wiki: {}
pushed: ""
items: {}
