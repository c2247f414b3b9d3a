server: http://127.0.0.1:36395
files:
  cache/a7b1a8c63ce58960a0d593cd9d93a3ad.json: '{"version":1,"writtenAt":"2026-12-29T13:55:04.660Z","command":"elaborate","subject":"acme/shop#1","checksum":"2199754b94e17deb08960df25e100534ad26e38d93980cb4940cd66e63216e32","payload":{"plan":{"affected_areas":[{"path":"src/orders.ts","is_new":false,"change":"Add `cancelOrder`."}],"description":"Add `cancelOrder` beside `src/orders.ts:3`.","motivation":"Support cancels orders by hand.","user_stories":[],"acceptance_criteria":["Cancelling marks the order."],"non_goals":["Refunds."],"references":[]},"unverified":[]}}'
wiki: {}
pushed: ""
items:
  "1":
    title: Cancel orders
    body: "## Description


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


      <details>

      <summary>Original issue</summary>


      <!-- planwerk-agent:original v1 -->


      First words.\r


      {{1783 times filler

      }}


      <!-- planwerk-agent:continued 1/2 -->

      _This body continues in 1 comment below._ <!-- planwerk-agent:part v1 set=ed86f40cdfab next=63757feab48d22addb1881c1900a9650 -->"
    comments:
      - |-
        <!-- planwerk-agent:continuation 2/2 -->
        _Issue body, continued (part 2 of 2)._ <!-- planwerk-agent:part v1 set=ed86f40cdfab -->

        {{27 times filler
        }}
        Last words. 🛒

        <!-- planwerk-agent:original-end -->

        </details>

        ---
        _Elaborated by planwerk-agent 0.1.0 elaborate with Claude:claude-opus-5-6_

        <!-- planwerk-agent:part-end -->
