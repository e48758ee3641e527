-- Format 1. The tables are private; the three views at the end are public.

CREATE TABLE crawl (
    settings    TEXT    NOT NULL,
    depth_first INTEGER NOT NULL,
    max_pages   INTEGER NOT NULL,
    max_depth   INTEGER NOT NULL,
    fetched     INTEGER NOT NULL DEFAULT 0, -- pages with a seq
    last_seq    INTEGER NOT NULL DEFAULT 0,
    clock       INTEGER NOT NULL DEFAULT 0, -- the source of ranks
    refreshing  INTEGER NOT NULL DEFAULT 0,
    started     INTEGER NOT NULL,           -- times are Unix milliseconds
    updated     INTEGER NOT NULL
);

CREATE TABLE urls (
    id            INTEGER PRIMARY KEY,
    url           TEXT    NOT NULL UNIQUE,
    spelling      TEXT    NOT NULL,
    host          TEXT    NOT NULL,
    state         INTEGER NOT NULL,
    reason        TEXT    NOT NULL,
    role          INTEGER NOT NULL,
    depth         INTEGER NOT NULL,
    hops          INTEGER NOT NULL,
    rank          INTEGER NOT NULL,
    queued        INTEGER NOT NULL, -- pending, and within max_depth
    seq           INTEGER,
    code          INTEGER NOT NULL DEFAULT 0,
    redirect      TEXT    NOT NULL DEFAULT '',
    fetched_at    INTEGER,
    media_type    TEXT    NOT NULL DEFAULT '',
    size          INTEGER NOT NULL DEFAULT -1,
    title         TEXT    NOT NULL DEFAULT '',
    hash          INTEGER NOT NULL DEFAULT 0,
    etag          TEXT    NOT NULL DEFAULT '',
    last_modified TEXT    NOT NULL DEFAULT '',
    traits        INTEGER NOT NULL DEFAULT 0,
    link_count    INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX queue ON urls (host, rank) WHERE queued;

-- A JSON array of each page's distinct targets, as id * 16 + kinds. It is apart
-- from contents so that walking the graph reads little.
CREATE TABLE targets (id INTEGER PRIMARY KEY, targets TEXT NOT NULL);

-- Packed links and a JSON array of anchors; see store.AppendLinks.
CREATE TABLE contents (id INTEGER PRIMARY KEY, anchors TEXT NOT NULL, links TEXT NOT NULL);

CREATE TABLE hosts (name TEXT PRIMARY KEY, answered TEXT NOT NULL, not_before INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE moves (id INTEGER PRIMARY KEY, source TEXT NOT NULL UNIQUE, target TEXT NOT NULL);

CREATE TABLE previous (
    url      TEXT PRIMARY KEY,
    state    INTEGER NOT NULL,
    code     INTEGER NOT NULL,
    redirect TEXT    NOT NULL,
    hash     INTEGER NOT NULL
) WITHOUT ROWID;

CREATE VIEW pages AS
SELECT url,
       CASE state WHEN 0 THEN 'pending' WHEN 1 THEN 'ok' WHEN 2 THEN 'redirect' WHEN 3 THEN 'broken'
                  WHEN 4 THEN 'unverified' WHEN 5 THEN 'blocked' ELSE 'skipped' END AS state,
       nullif(code, 0) AS code,
       nullif(reason, '') AS reason,
       nullif(media_type, '') AS media_type,
       nullif(size, -1) AS size,
       nullif(title, '') AS title,
       nullif(depth, 1073741824) AS depth,
       seq,
       nullif(redirect, '') AS redirect,
       strftime('%Y-%m-%dT%H:%M:%fZ', fetched_at / 1000.0, 'unixepoch') AS fetched_at
FROM urls;

CREATE VIEW links AS
SELECT s.url AS source,
       t.url AS target,
       nullif(json_extract(o.value, '$[4]'), '') AS fragment,
       CASE json_extract(o.value, '$[0]') & 3 WHEN 0 THEN 'anchor' WHEN 1 THEN 'embed' WHEN 2 THEN 'meta'
                                              ELSE 'redirect' END AS kind,
       json_extract(o.value, '$[3]') AS text,
       nullif(json_extract(o.value, '$[1]'), 0) AS line,
       nullif(json_extract(o.value, '$[2]'), 0) AS col
FROM urls s
CROSS JOIN contents c ON c.id = s.id
CROSS JOIN json_each(c.links) g
CROSS JOIN urls t ON t.id = CAST(g.key AS INTEGER)
CROSS JOIN json_each(g.value) o;

CREATE VIEW edges AS
SELECT s.url AS source, t.url AS target
FROM urls s
CROSS JOIN targets c ON c.id = s.id
CROSS JOIN json_each(c.targets) e
CROSS JOIN urls t ON t.id = e.value >> 4;
