-- Format 2, made from format 1.

ALTER TABLE wend_crawl ADD stalled boolean NOT NULL DEFAULT false;
ALTER TABLE wend_urls ADD cause smallint NOT NULL DEFAULT {no cause};

-- Format 1 gave a body that it had not downloaded a hash of its size.
ALTER TABLE wend_previous ADD size bigint NOT NULL DEFAULT -1;
UPDATE wend_previous p SET size = CASE p.hash WHEN u.hash THEN u.size ELSE -1 END, hash = 0
FROM wend_urls u WHERE u.id = p.id AND u.hash != 0 AND u.traits & {parsed} = 0;
UPDATE wend_urls SET hash = 0 WHERE hash != 0 AND traits & {parsed} = 0;

ALTER TABLE wend_urls
    ADD response_us bigint   NOT NULL DEFAULT 0,
    ADD fingerprint bigint   NOT NULL DEFAULT 0,
    ADD digest      bigint   NOT NULL DEFAULT 0,
    ADD real_id     bigint   NOT NULL DEFAULT 0,
    ADD certificate_end bigint NOT NULL DEFAULT 0,
    ADD round       integer  NOT NULL DEFAULT 0, -- of pruning, in which it was admitted
    ADD class       smallint NOT NULL DEFAULT 0,
    ADD canonical   text     NOT NULL DEFAULT '',
    ADD language    text     NOT NULL DEFAULT '',
    ADD translations text    NOT NULL DEFAULT '';
ALTER TABLE wend_previous
    ADD digest bigint   NOT NULL DEFAULT 0,
    ADD class  smallint NOT NULL DEFAULT 0,
    ADD cause  smallint NOT NULL DEFAULT {no cause};

-- See store.AppendEvidence.
CREATE TABLE wend_evidence (id bigint PRIMARY KEY, evidence bytea NOT NULL);

CREATE TABLE wend_lessons (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, key text NOT NULL, value text NOT NULL);
CREATE INDEX wend_lessons_key ON wend_lessons USING hash (key);

CREATE TABLE wend_archive_files (id text PRIMARY KEY, path text NOT NULL, length bigint NOT NULL, n bigint GENERATED ALWAYS AS IDENTITY);

-- The newest capture of each URL, by store.CaptureKey.
CREATE TABLE wend_archive_records (
    key bigint PRIMARY KEY, url text NOT NULL, target text NOT NULL, record_id text NOT NULL, date text NOT NULL,
    code integer NOT NULL, location text NOT NULL, digest text NOT NULL, file_id text NOT NULL, position bigint NOT NULL, length bigint NOT NULL,
    is_page boolean NOT NULL
);

CREATE VIEW captures AS
SELECT r.url, f.path AS file, r.position, r.length, r.date AS captured_at, r.digest
FROM wend_archive_records r JOIN wend_archive_files f ON f.id = r.file_id WHERE r.target != '';

-- A target is now negative if all the links to it are outside the main text.
CREATE OR REPLACE VIEW edges AS
SELECT s.url AS source, t.url AS target
FROM wend_urls s
JOIN wend_targets c ON c.id = s.id
CROSS JOIN unnest(c.targets) e
JOIN wend_urls t ON t.id = abs(e) >> 4;

CREATE VIEW page_facts AS
SELECT u.url,
       u.state = {ok} AND u.class = 0 AS is_real,
       CASE u.class {class names} END AS machinery,
       r.url AS real_url,
       nullif(u.canonical, '') AS canonical,
       u.traits & {noindex} != 0 AS noindex,
       nullif(u.language, '') AS language,
       (nullif(u.response_us, 0) / 1000.0)::double precision AS response_ms,
       lpad(to_hex(nullif(u.fingerprint, 0)), 16, '0') AS fingerprint
FROM wend_urls u LEFT JOIN wend_urls r ON r.id = u.real_id AND u.class != {dead tool}
WHERE u.fetched_at IS NOT NULL;

CREATE VIEW link_facts AS
SELECT s.url AS source,
       t.url AS target,
       nullif((o ->> 1)::integer, 0) AS line,
       nullif((o ->> 2)::integer, 0) AS col,
       nullif(o ->> 6, '') AS rel,
       (o ->> 0)::integer & {template link} = 0 AS in_main_text,
       o ->> 7 AS place
FROM wend_urls s
JOIN wend_contents c ON c.id = s.id
CROSS JOIN jsonb_each(c.links::jsonb) g
JOIN wend_urls t ON t.id = g.key::bigint
CROSS JOIN jsonb_array_elements(g.value) o;
