-- Format 2, made from format 1.

ALTER TABLE crawl ADD stalled INTEGER NOT NULL DEFAULT 0;
ALTER TABLE urls ADD cause INTEGER NOT NULL DEFAULT {no cause};

-- Format 1 gave a body that it had not downloaded a hash of its size.
ALTER TABLE previous ADD size INTEGER NOT NULL DEFAULT -1;
UPDATE previous SET size = iif(previous.hash = u.hash, u.size, -1), hash = 0
FROM urls u WHERE u.url = previous.url AND u.hash != 0 AND u.traits & {parsed} = 0;
UPDATE urls SET hash = 0 WHERE hash != 0 AND traits & {parsed} = 0;

ALTER TABLE urls ADD canonical   TEXT    NOT NULL DEFAULT '';
ALTER TABLE urls ADD language    TEXT    NOT NULL DEFAULT '';
ALTER TABLE urls ADD response_us INTEGER NOT NULL DEFAULT 0;
ALTER TABLE urls ADD fingerprint INTEGER NOT NULL DEFAULT 0;
ALTER TABLE urls ADD digest      INTEGER NOT NULL DEFAULT 0;
ALTER TABLE urls ADD class       INTEGER NOT NULL DEFAULT 0;
ALTER TABLE urls ADD real_id     INTEGER NOT NULL DEFAULT 0;
ALTER TABLE urls ADD round       INTEGER NOT NULL DEFAULT 0; -- of pruning, in which it was admitted
ALTER TABLE urls ADD translations    TEXT    NOT NULL DEFAULT '';
ALTER TABLE urls ADD certificate_end INTEGER NOT NULL DEFAULT 0;
ALTER TABLE previous ADD digest  INTEGER NOT NULL DEFAULT 0;
ALTER TABLE previous ADD class   INTEGER NOT NULL DEFAULT 0;
ALTER TABLE previous ADD cause   INTEGER NOT NULL DEFAULT {no cause};

-- See store.AppendEvidence.
CREATE TABLE evidence (id INTEGER PRIMARY KEY, evidence BLOB NOT NULL);

CREATE TABLE lessons (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, value TEXT NOT NULL);

CREATE TABLE archive_files (id TEXT NOT NULL UNIQUE, path TEXT NOT NULL, length INTEGER NOT NULL);

-- The newest capture of each URL, by store.CaptureKey.
CREATE TABLE archive_records (
    key INTEGER PRIMARY KEY, url TEXT NOT NULL, target TEXT NOT NULL, record_id TEXT NOT NULL, date TEXT NOT NULL,
    code INTEGER NOT NULL, location TEXT NOT NULL, digest TEXT NOT NULL, file_id TEXT NOT NULL, position INTEGER NOT NULL, length INTEGER NOT NULL,
    is_page INTEGER NOT NULL
);

CREATE VIEW captures AS
SELECT r.url, f.path AS file, r.position, r.length, r.date AS captured_at, r.digest
FROM archive_records r JOIN archive_files f ON f.id = r.file_id WHERE r.target != '';

-- A target is now negative if all the links to it are outside the main text.
DROP VIEW edges;
CREATE VIEW edges AS
SELECT s.url AS source, t.url AS target
FROM urls s
CROSS JOIN targets c ON c.id = s.id
CROSS JOIN json_each(c.targets) e
CROSS JOIN urls t ON t.id = abs(e.value) >> 4;

CREATE VIEW page_facts AS
SELECT u.url,
       u.state = {ok} AND u.class = 0 AS is_real,
       CASE u.class {class names} END AS machinery,
       r.url AS real_url,
       nullif(u.canonical, '') AS canonical,
       u.traits & {noindex} != 0 AS noindex,
       nullif(u.language, '') AS language,
       nullif(u.response_us, 0) / 1000.0 AS response_ms,
       iif(u.fingerprint, printf('%016x', u.fingerprint), NULL) AS fingerprint
FROM urls u LEFT JOIN urls r ON r.id = u.real_id AND u.class != {dead tool}
WHERE u.fetched_at IS NOT NULL;

CREATE VIEW link_facts AS
SELECT s.url AS source,
       t.url AS target,
       nullif(json_extract(o.value, '$[1]'), 0) AS line,
       nullif(json_extract(o.value, '$[2]'), 0) AS col,
       nullif(json_extract(o.value, '$[6]'), '') AS rel,
       json_extract(o.value, '$[0]') & {template link} = 0 AS in_main_text,
       json_extract(o.value, '$[7]') AS place
FROM urls s
CROSS JOIN contents c ON c.id = s.id
CROSS JOIN json_each(c.links) g
CROSS JOIN urls t ON t.id = CAST(g.key AS INTEGER)
CROSS JOIN json_each(g.value) o;
