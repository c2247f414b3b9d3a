server: http://127.0.0.1:37723
files:
  cwd/.agent-serve/wiki/.local/.gitignore: |
    *
  cwd/.agent-serve/wiki/.local/queue.sqlite: |
    CREATE TABLE jobs (
        id integer primary key,
        key text not null unique,
        kind text not null,
        subject text not null,
        position integer not null unique,
        state text not null default 'queued',
        attempts integer not null default 0,
        not_before integer not null default 0,
        redelivered integer not null default 0,
        note text not null default '',
        pages text not null default '[]',
        calls text not null default '[]',
        updated_at integer not null
      );
    CREATE INDEX jobs_by_state on jobs (state, position);
    insert into jobs values (1, 'acme/shop#1', 'ingest', 'acme/shop#1', 1, 'paused', 0, 1798553443893, 0, 'acme/shop#1 was not ingested: Anthropic rejected the key in ANTHROPIC_API_KEY (Unauthorized); replace it.', '[]', '[]', 1798552543893);
    pragma user_version = 1;
wiki: {}
pushed: ""
items:
  "1":
    title: Speed up look-ups
    body: The builder is slow.
    head: feature
    draft: false
    comments: []
    threads: []
