-- Format 1. The tables are private; the three views at the end are public.

CREATE TABLE wend_format (version integer NOT NULL);

CREATE TABLE wend_crawl (
    settings    text        NOT NULL,
    depth_first boolean     NOT NULL,
    max_pages   bigint      NOT NULL,
    max_depth   bigint      NOT NULL,
    fetched     bigint      NOT NULL DEFAULT 0, -- pages with a seq
    last_seq    bigint      NOT NULL DEFAULT 0,
    queued      bigint      NOT NULL DEFAULT 0,
    changes     bigint      NOT NULL DEFAULT 0, -- counts changes to the graph
    settled     bigint      NOT NULL DEFAULT 0, -- that count when it was last settled
    epoch       bigint      NOT NULL DEFAULT 0, -- rises when workers must forget the URLs that they know
    refreshing  boolean     NOT NULL DEFAULT false,
    started     timestamptz NOT NULL DEFAULT now(),
    updated     timestamptz NOT NULL DEFAULT now()
);

-- Each commit takes a number, and makes its ranks from it.
CREATE SEQUENCE wend_clock;

CREATE TABLE wend_urls (
    id            bigint   GENERATED ALWAYS AS IDENTITY (CACHE 64) PRIMARY KEY,
    rank          bigint   NOT NULL,
    seq           bigint,
    fetched_at    timestamptz,
    size          bigint   NOT NULL DEFAULT -1,
    hash          bigint   NOT NULL DEFAULT 0,
    depth         integer  NOT NULL,
    hops          integer  NOT NULL,
    code          integer  NOT NULL DEFAULT 0,
    link_count    integer  NOT NULL DEFAULT 0,
    state         smallint NOT NULL,
    role          smallint NOT NULL,
    traits        smallint NOT NULL DEFAULT 0,
    queued        boolean  NOT NULL, -- pending, and within max_depth
    url           text     COLLATE "C" NOT NULL,
    host          text     COLLATE "C" NOT NULL,
    spelling      text     NOT NULL,
    reason        text     NOT NULL,
    redirect      text     NOT NULL DEFAULT '',
    media_type    text     NOT NULL DEFAULT '',
    title         text     NOT NULL DEFAULT '',
    etag          text     NOT NULL DEFAULT '',
    last_modified text     NOT NULL DEFAULT '',
    EXCLUDE USING hash (url WITH =) -- unlike UNIQUE, for URLs of any length
) WITH (autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX wend_queue ON wend_urls (host, rank) WHERE queued;

-- Each page's distinct targets, as id * 16 + kinds. They are apart from
-- wend_contents so that walking the graph reads little.
CREATE TABLE wend_targets (id bigint PRIMARY KEY, targets bigint[] NOT NULL);

-- Packed links and a JSON array of anchors; see store.AppendLinks.
CREATE TABLE wend_contents (id bigint PRIMARY KEY, anchors text NOT NULL, links text NOT NULL);

-- The default compression would be most of the server's work.
DO $$ BEGIN
    ALTER TABLE wend_targets ALTER targets SET COMPRESSION lz4;
    ALTER TABLE wend_contents ALTER anchors SET COMPRESSION lz4, ALTER links SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
END $$;

CREATE TABLE wend_workers (
    id      bigint      PRIMARY KEY,
    name    text        NOT NULL,
    present boolean     NOT NULL DEFAULT true, -- it has neither left nor been found dead
    room    bigint,                            -- how many hosts it could hold; NULL until it first leases
    budget  bigint      NOT NULL DEFAULT 0,    -- its part of max_pages, less what it has committed
    fetched bigint      NOT NULL DEFAULT 0,
    started timestamptz NOT NULL DEFAULT now(),
    seen    timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX wend_workers_present ON wend_workers (id) WHERE present;

CREATE TABLE wend_leases (host text COLLATE "C" PRIMARY KEY, worker bigint NOT NULL);
CREATE INDEX wend_leases_worker ON wend_leases (worker);

-- Notes that a host has work. Every host with a queued URL has a note or a
-- lease. Any worker appends notes, and only a host's holder deletes them, so a
-- host that everyone links to has no row for them to fight over.
CREATE TABLE wend_inbox (host text COLLATE "C" NOT NULL, rank bigint NOT NULL)
WITH (autovacuum_vacuum_scale_factor = 0.05);
CREATE INDEX wend_inbox_host ON wend_inbox (host);
CREATE INDEX wend_inbox_rank ON wend_inbox (rank);

CREATE TABLE wend_hosts (name text COLLATE "C" PRIMARY KEY, answered text NOT NULL, not_before timestamptz NOT NULL);

CREATE TABLE wend_moves (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, source text NOT NULL, target text NOT NULL);

CREATE TABLE wend_previous (
    id       bigint   PRIMARY KEY,
    hash     bigint   NOT NULL,
    code     integer  NOT NULL,
    state    smallint NOT NULL,
    url      text     COLLATE "C" NOT NULL,
    redirect text     NOT NULL
);

CREATE VIEW pages AS
SELECT url,
       (ARRAY['pending', 'ok', 'redirect', 'broken', 'unverified', 'blocked', 'skipped'])[state + 1] AS state,
       nullif(code, 0) AS code,
       nullif(reason, '') AS reason,
       nullif(media_type, '') AS media_type,
       nullif(size, -1) AS size,
       nullif(title, '') AS title,
       nullif(depth, 1073741824) AS depth,
       seq,
       nullif(redirect, '') AS redirect,
       fetched_at
FROM wend_urls;

CREATE VIEW links AS
SELECT s.url AS source,
       t.url AS target,
       nullif(o ->> 4, '') AS fragment,
       (ARRAY['anchor', 'embed', 'meta', 'redirect'])[((o ->> 0)::integer & 3) + 1] AS kind,
       o ->> 3 AS text,
       nullif((o ->> 1)::integer, 0) AS line,
       nullif((o ->> 2)::integer, 0) AS col
FROM wend_urls s
JOIN wend_contents c ON c.id = s.id
CROSS JOIN jsonb_each(c.links::jsonb) g
JOIN wend_urls t ON t.id = g.key::bigint
CROSS JOIN jsonb_array_elements(g.value) o;

CREATE VIEW edges AS
SELECT s.url AS source, t.url AS target
FROM wend_urls s
JOIN wend_targets c ON c.id = s.id
CROSS JOIN unnest(c.targets) e
JOIN wend_urls t ON t.id = e >> 4;
