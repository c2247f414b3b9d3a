server: http://127.0.0.1:44471
files: {}
wiki:
  review_patterns/builder.md: |
    # Review Pattern: Use the builder

    **Severity**: WARNING

    ## What to check

    No SQL is built from strings.

    ## Not a finding

    <!-- planwerk-agent: learned v1 -->

    Maintainers rejected 3 findings of this pattern, on 3 pull requests. A case that one of their reasons covers is not a finding.

    - [#3](http://127.0.0.1:44471/acme/shop/pull/3#discussion_r3000000019): maintainer wrote "Migrations may use raw SQL."
    - [#2](http://127.0.0.1:44471/acme/shop/pull/2#discussion_r3000000012): maintainer wrote "Migrations may use raw SQL."
    - [#1](http://127.0.0.1:44471/acme/shop/pull/1#discussion_r3000000005): maintainer wrote "Migrations may use raw SQL."
pushed: ""
items:
  "1":
    title: A change
    body: null
    head: a
    draft: false
    comments: []
    threads:
      - path: new.ts
        line: 1
        comments:
          - |-
            **WARNING**: T

            <!-- planwerk-agent-thread {"version":1,"key":"0000000000000000","severity":"WARNING","title":"T","problem":"P","action":"A","passes":[],"pattern":"Use the builder","since":"30977a9","file":"new.ts"} -->
          - Migrations may use raw SQL.
  "2":
    title: A change
    body: null
    head: b
    draft: false
    comments: []
    threads:
      - path: new.ts
        line: 1
        comments:
          - |-
            **WARNING**: T

            <!-- planwerk-agent-thread {"version":1,"key":"0000000000000000","severity":"WARNING","title":"T","problem":"P","action":"A","passes":[],"pattern":"Use the builder","since":"797a38e","file":"new.ts"} -->
          - Migrations may use raw SQL.
  "3":
    title: A change
    body: null
    head: c
    draft: false
    comments: []
    threads:
      - path: new.ts
        line: 1
        comments:
          - |-
            **WARNING**: T

            <!-- planwerk-agent-thread {"version":1,"key":"0000000000000000","severity":"WARNING","title":"T","problem":"P","action":"A","passes":[],"pattern":"Use the builder","since":"471bf30","file":"new.ts"} -->
          - Migrations may use raw SQL.
