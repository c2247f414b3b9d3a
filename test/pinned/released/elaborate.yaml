server: http://127.0.0.1:45591
files:
  cache/a5d1eb87ed709a99035deee8c056ac23.json: '{"version":1,"writtenAt":"2026-12-29T13:55:04.066Z","command":"elaborate","subject":"acme/shop#1","checksum":"da0ddacc819ef0381a165e4d72e1fa8fde0f9c212b464cf649c88cfec4dd1dda","payload":{"plan":{"affected_areas":[{"path":"src/orders.ts","is_new":false,"change":"Add `cancelOrder`."}],"description":"Add `cancelOrder` beside `src/orders.ts:3`.","motivation":"Support cancels orders by hand.","user_stories":[],"acceptance_criteria":["Cancelling marks the order."],"non_goals":["Refunds."],"references":[]},"unverified":[],"review":{"gaps":[],"score":9}}}'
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
      - |-
        <!-- planwerk-agent:elaboration 602f50f7f01c0534 1/1 -->

        ## Description

        Add `cancelOrder` beside `src/orders.ts:3`.

        ## Motivation

        Support cancels orders by hand.

        ## Affected Areas

        - `src/orders.ts`: Add `cancelOrder`.

        ## Acceptance Criteria

        - [ ] Cancelling marks the order.

        ## Non-Goals

        - Refunds.

        ## References

        None.

        ---
        _Elaborated by planwerk-agent 0.1.0 elaborate with Claude:claude-opus-5-6_
