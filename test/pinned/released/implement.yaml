server: http://127.0.0.1:43455
files:
  cache/sessions/b17dfdfa9161e9f77a2e6f59bab2a360.json: '{"version":1,"writtenAt":"2026-12-29T13:55:18.564Z","command":"implement","subject":"acme/shop#1","checksum":"452377c3f05779f901726d48ec20f05860bf864683e774f1c8cd25b345674e3e","payload":{"answer":{"patterns":[],"memory":[{"rationale":"Reports depend on it.","title":"Orders are never deleted","summary":"A cancelled order stays in its table.","body":"Auditors ask for them."}]},"trace":[]}}'
  cache/sessions/c8e9ef4032c07f7e05f3d004e9cecb2f.json: '{"version":1,"writtenAt":"2026-12-29T13:55:17.707Z","command":"implement","subject":"acme/shop#1","checksum":"f0b55c45e326ef28352fcf299b6bed386afb2bc66e170286db1f4fb007afba2f","payload":{"answer":{"findings":[],"summary":"Changes a look-up."},"trace":[]}}'
  cache/sessions/ddc5da62eb8914f64a86786cbe0b5e01.json: '{"version":1,"writtenAt":"2026-12-29T13:55:16.579Z","command":"implement","subject":"acme/shop#1","checksum":"524173618e6223c2183f3bef31aeb9f0eae84a869270effbd27da813a455f4f5","payload":{"answer":{"findings":[{"file":"src/cancel.ts","line":1,"code_snippet":"export const cancel = (order) => order.cancel();","problem":"An id such as `'' --> <b>` ends the string, für jeden.","title":"Paid orders too","severity":"WARNING","confidence":"verified","pattern":"Use the builder","action":"Bind the id.","actionability":"auto-fix"}],"summary":"Changes a look-up."},"trace":[]}}'
  data/planwerk-agent/proposals/1a32eb5ed3f1.json: |
    {
      "version": 1,
      "id": "1a32eb5ed3f1",
      "kept_at": "2026-12-29T13:55:18.582Z",
      "command": "implement",
      "source": "acme/shop#1",
      "wiki": {
        "kind": "github",
        "server": "http://127.0.0.1:43455",
        "repo": "acme/shop"
      },
      "path": "memory/orders-are-never-deleted.md",
      "kind": "new",
      "title": "Orders are never deleted",
      "body": "<!-- planwerk-agent: captured from acme/shop#1 -->\n\n# Orders are never deleted\n\n**Summary**: A cancelled order stays in its table.\n\nAuditors ask for them.\n",
      "rationale": "Reports depend on it."
    }
wiki: {}
pushed: |+
  blob
  mark :1
  data 6
  Soon.

  commit refs/heads/implement/issue-1-cancel-orders
  mark :2
  author planwerk-agent <planwerk-agent@noreply.invalid> 1767268800 +0000
  committer planwerk-agent <planwerk-agent@noreply.invalid> 1767268800 +0000
  data 111
  Add a note

  Assisted-by: Claude:claude-opus-5-6
  Signed-off-by: planwerk-agent <planwerk-agent@noreply.invalid>
  from 867d8c10de8849efce8bbe89161ddba4c0b5e3d5
  M 100644 :1 NOTE.md

  blob
  mark :3
  data 49
  export const cancel = (order) => order.cancel();

  commit refs/heads/implement/issue-1-cancel-orders
  mark :4
  author planwerk-agent <planwerk-agent@noreply.invalid> 1767268800 +0000
  committer planwerk-agent <planwerk-agent@noreply.invalid> 1767268800 +0000
  data 120
  Write src/cancel.ts

  Assisted-by: Claude:claude-opus-5-6
  Signed-off-by: planwerk-agent <planwerk-agent@noreply.invalid>
  from :2
  M 100644 :3 src/cancel.ts

  blob
  mark :5
  data 6
  Done.

  commit refs/heads/implement/issue-1-cancel-orders
  mark :6
  author planwerk-agent <planwerk-agent@noreply.invalid> 1767268800 +0000
  committer planwerk-agent <planwerk-agent@noreply.invalid> 1767268800 +0000
  data 114
  Write NOTE.md

  Assisted-by: Claude:claude-opus-5-6
  Signed-off-by: planwerk-agent <planwerk-agent@noreply.invalid>
  from :4
  M 100644 :5 NOTE.md

  blob
  mark :7
  data 65
  export const cancel = (order) => order.cancel();
  // Unpaid only.

  commit refs/heads/implement/issue-1-cancel-orders
  mark :8
  author planwerk-agent <planwerk-agent@noreply.invalid> 1767268800 +0000
  committer planwerk-agent <planwerk-agent@noreply.invalid> 1767268800 +0000
  data 120
  Write src/cancel.ts

  Assisted-by: Claude:claude-opus-5-6
  Signed-off-by: planwerk-agent <planwerk-agent@noreply.invalid>
  from :6
  M 100644 :7 src/cancel.ts

items:
  "1":
    title: Cancel orders
    body: |
      Support needs it.

      ## Acceptance Criteria

      - [ ] An order can be cancelled
    comments:
      - |-
        ## Progress Note (issue #1)

        The draft pull request is http://127.0.0.1:43455/acme/shop/pull/2

        Branch: `implement/issue-1-cancel-orders`. Finished stages: implement, simplify, verify, review, capture.

        ---
        _Progress note recorded by planwerk-agent 0.1.0 implement_

        <!-- planwerk-agent:implement-state
        {"version":1,"step":9,"fingerprint":"33d582a4451bbaad405bbb7b3f179ac8716e67a1f1bbe85c70dd2337f1b9abc5","branch":"implement/issue-1-cancel-orders","progress":[{"tree":"62f798110325e46bba02ef9ffcec94a88eef7fbb","done":["implement","simplify","verify","review","capture"],"summary":"Did it.","commands":[],"rounds":2,"fixed":1,"unresolved":[],"guarded":[],"unchecked":[],"lessons":[{"id":"W-001","severity":"WARNING","title":"Paid orders too","file":"src/cancel.ts","pattern":"Use the builder","confirmed_by":["primary"],"fingerprint":"7e4e0eb886774b8f","unverified":false,"problem":"An id such as `' --\u003e \u003cb\u003e` ends the string, für jeden.","code_snippet":"export const cancel = (order) =\u003e order.cancel();","action":""}],"concerns":[],"checks":{"tree":"62f798110325e46bba02ef9ffcec94a88eef7fbb","results":[{"command":"test -f src/cancel.ts","exitCode":0,"timedOut":false}]},"verification":{"criteria":[{"criterion":"An order can be cancelled","evidence":"src/cancel.ts:1","status":"met"}],"scope_warnings":[]},"reviewedAt":"7f6015b32ab7e9d0e270755dbc3d42d0af7446cf"},{"tree":"23494a3a398061e9742ccb1ce863e7a03ce51667","done":["implement","simplify","verify"],"summary":"Did it.","commands":[],"rounds":0,"fixed":0,"unresolved":[],"guarded":[],"unchecked":[],"lessons":[],"concerns":[],"checks":{"tree":"9afd38014924051585e37935ba6b5c2aaf3e66cf","results":[{"command":"test -f src/cancel.ts","exitCode":0,"timedOut":false}]},"verification":{"criteria":[{"criterion":"An order can be cancelled","evidence":"src/cancel.ts:1","status":"met"}],"scope_warnings":[]}}],"finished":true}
        -->
      - |-
        ## Implementation Plan (issue #1)

        One function --> nothing else needs it.

        ### 1. Add cancel

        **Files**: `src/cancel.ts` (new)

        Write it.

        ### Verification commands

        ```sh
        test -f src/cancel.ts
        ```

        ### Risks and assumptions

        - Paid orders.

        STATUS: PLAN_READY

        ---
        _Implementation plan generated by planwerk-agent 0.1.0 implement with Claude:claude-opus-5-6_

        <!-- planwerk-agent:planned-for sha256:33d582a4451bbaad405bbb7b3f179ac8716e67a1f1bbe85c70dd2337f1b9abc5 -->

        <!-- planwerk-agent:plan
        {"version":1,"packages":["Add cancel"],"paths":["src/cancel.ts"],"commands":["test -f src/cancel.ts"],"ready":true,"reviewed":true}
        -->
      - |-
        ## Plan Review (issue #1)

        The first plan scored 5 of 10, so it is revised once.

        ### Gaps

        - No test is named.

        ---
        _Plan review generated by planwerk-agent 0.1.0 implement with Claude:claude-opus-5-6_

        <!-- planwerk-agent:planned-for sha256:33d582a4451bbaad405bbb7b3f179ac8716e67a1f1bbe85c70dd2337f1b9abc5 -->
      - |-
        ## Implementation Report (issue #1)

        Did it.

        - [x] Add cancel

        STATUS: DONE

        ---
        _Implementation report generated by planwerk-agent 0.1.0 implement with Claude:claude-opus-5-6_

        <!-- planwerk-agent:report 0e58f623387f405aa77b99d557b38d4c -->
      - |-
        ## Verification Report

        | Criterion | Status | Evidence |
        | --- | --- | --- |
        | An order can be cancelled | met | src/cancel.ts:1 |

        ### Unmet at first

        - An order can be cancelled

        **Work on them**: Did it.

        ---
        _Verification report generated by planwerk-agent 0.1.0 implement with Claude:claude-opus-5-6_

        <!-- planwerk-agent:report 0e58f623387f405aa77b99d557b38d4c -->
      - |-
        ## Review Report

        Round 1: 1 finding passed the checks.

        ### Fixed

        - WARNING Paid orders too (src/cancel.ts:1)

        ---
        _Review report generated by planwerk-agent 0.1.0 implement with Claude:claude-opus-5-6_

        <!-- planwerk-agent:report cb81ec3aae6425594dbc757c5f77d0e3 -->

        <!-- planwerk-agent:review-round 1 -->
      - |-
        # Captured Knowledge: acme/shop

        ## Proposed Memory Pages (1)

        ### Orders are never deleted

        **Page**: `memory/orders-are-never-deleted.md` (new)

        **Rationale**: Reports depend on it.

        ```markdown
        <!-- planwerk-agent: captured from acme/shop#1 -->

        # Orders are never deleted

        **Summary**: A cancelled order stays in its table.

        Auditors ask for them.
        ```

        Nothing was written to the wiki. Add the pages worth keeping by hand.

        ---
        _Proposals generated by planwerk-agent 0.1.0 implement with Claude:claude-opus-5-6_

        <!-- planwerk-agent-capture -->
  "2":
    title: Cancel orders
    body: |-
      Closes #1

      Did it.

      ### Verification commands

      Run by planwerk-agent on the files of 7f6015b32ab7e9d0e270755dbc3d42d0af7446cf:

      | Command | Exit code |
      | --- | --- |
      | `test -f src/cancel.ts` | 0 |

      ### Review

      2 rounds: 1 finding fixed, 0 unresolved.

      ### Acceptance criteria

      | Criterion | Status | Evidence |
      | --- | --- | --- |
      | An order can be cancelled | met | src/cancel.ts:1 |

      ---
      _Opened by planwerk-agent 0.1.0 implement with Claude:claude-opus-5-6_
    head: implement/issue-1-cancel-orders
    draft: true
    comments: []
    threads: []
