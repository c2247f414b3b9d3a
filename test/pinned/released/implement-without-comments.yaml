server: http://127.0.0.1:42481
files: {}
wiki: {}
pushed: |+
  blob
  mark :1
  data 49
  export const cancel = (order) => order.cancel();

  commit refs/heads/implement/issue-1-cancel-orders
  mark :2
  author planwerk-agent <planwerk-agent@noreply.invalid> 1767268800 +0000
  committer planwerk-agent <planwerk-agent@noreply.invalid> 1767268800 +0000
  data 120
  Write src/cancel.ts

  Assisted-by: Claude:claude-opus-5-6
  Signed-off-by: planwerk-agent <planwerk-agent@noreply.invalid>
  from 867d8c10de8849efce8bbe89161ddba4c0b5e3d5
  M 100644 :1 src/cancel.ts

  reset refs/planwerk-agent/implement/1
  commit refs/planwerk-agent/implement/1
  mark :3
  author planwerk-agent <planwerk-agent@users.noreply.github.com> 1798552527 +0000
  committer planwerk-agent <planwerk-agent@users.noreply.github.com> 1798552527 +0000
  data 846
  Record the state of implement

  <!-- planwerk-agent:implement-state
  {"version":1,"step":5,"fingerprint":"33d582a4451bbaad405bbb7b3f179ac8716e67a1f1bbe85c70dd2337f1b9abc5","branch":"implement/issue-1-cancel-orders","plan":{"version":1,"text":"One function --\u003e nothing else needs it.\n\n### 1. Add cancel\n\n**Files**: `src/cancel.ts` (new)\n\nWrite it.\n\n### Verification commands\n\n```sh\ntest -f src/cancel.ts\n```\n\n### Risks and assumptions\n\n- Paid orders.\n\nSTATUS: PLAN_READY","packages":["Add cancel"],"paths":["src/cancel.ts"],"commands":["test -f src/cancel.ts"],"ready":true,"reviewed":false},"progress":[{"tree":"c5f85bc6dd0824f004e3187f1dbc0b88a14989c0","done":["implement"],"summary":"Did it.","commands":[],"rounds":0,"fixed":0,"unresolved":[],"guarded":[],"unchecked":[],"lessons":[],"concerns":[]}],"finished":false}
  -->

items:
  "1":
    title: Cancel orders
    body: |
      Support needs it.

      ## Acceptance Criteria

      - [ ] An order can be cancelled
    comments: []
