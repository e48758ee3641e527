SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
COMMENT ON SCHEMA public IS '';
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.wend_archive_files (
    id text NOT NULL,
    path text NOT NULL,
    length bigint NOT NULL,
    n bigint NOT NULL
);
CREATE TABLE public.wend_archive_records (
    key bigint NOT NULL,
    url text NOT NULL,
    target text NOT NULL,
    record_id text NOT NULL,
    date text NOT NULL,
    code integer NOT NULL,
    location text NOT NULL,
    digest text NOT NULL,
    file_id text NOT NULL,
    "position" bigint NOT NULL,
    length bigint NOT NULL,
    is_page boolean NOT NULL
);
CREATE VIEW public.captures AS
 SELECT r.url,
    f.path AS file,
    r."position",
    r.length,
    r.date AS captured_at,
    r.digest
   FROM (public.wend_archive_records r
     JOIN public.wend_archive_files f ON ((f.id = r.file_id)))
  WHERE (r.target <> ''::text);
CREATE TABLE public.wend_targets (
    id bigint NOT NULL,
    targets bigint[] NOT NULL
);
ALTER TABLE ONLY public.wend_targets ALTER COLUMN targets SET COMPRESSION lz4;
CREATE TABLE public.wend_urls (
    id bigint NOT NULL,
    rank bigint NOT NULL,
    seq bigint,
    fetched_at timestamp with time zone,
    size bigint DEFAULT '-1'::integer NOT NULL,
    hash bigint DEFAULT 0 NOT NULL,
    depth integer NOT NULL,
    hops integer NOT NULL,
    code integer DEFAULT 0 NOT NULL,
    link_count integer DEFAULT 0 NOT NULL,
    state smallint NOT NULL,
    role smallint NOT NULL,
    traits smallint DEFAULT 0 NOT NULL,
    queued boolean NOT NULL,
    url text NOT NULL COLLATE pg_catalog."C",
    host text NOT NULL COLLATE pg_catalog."C",
    spelling text NOT NULL,
    reason text NOT NULL,
    redirect text DEFAULT ''::text NOT NULL,
    media_type text DEFAULT ''::text NOT NULL,
    title text DEFAULT ''::text NOT NULL,
    etag text DEFAULT ''::text NOT NULL,
    last_modified text DEFAULT ''::text NOT NULL,
    cause smallint DEFAULT 0 NOT NULL,
    response_us bigint DEFAULT 0 NOT NULL,
    fingerprint bigint DEFAULT 0 NOT NULL,
    digest bigint DEFAULT 0 NOT NULL,
    real_id bigint DEFAULT 0 NOT NULL,
    certificate_end bigint DEFAULT 0 NOT NULL,
    round integer DEFAULT 0 NOT NULL,
    class smallint DEFAULT 0 NOT NULL,
    canonical text DEFAULT ''::text NOT NULL,
    language text DEFAULT ''::text NOT NULL,
    translations text DEFAULT ''::text NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05');
CREATE VIEW public.edges AS
 SELECT s.url AS source,
    t.url AS target
   FROM (((public.wend_urls s
     JOIN public.wend_targets c ON ((c.id = s.id)))
     CROSS JOIN LATERAL unnest(c.targets) e(e))
     JOIN public.wend_urls t ON ((t.id = (abs(e.e) >> 4))));
CREATE TABLE public.wend_contents (
    id bigint NOT NULL,
    anchors text NOT NULL,
    links text NOT NULL
);
ALTER TABLE ONLY public.wend_contents ALTER COLUMN anchors SET COMPRESSION lz4;
ALTER TABLE ONLY public.wend_contents ALTER COLUMN links SET COMPRESSION lz4;
CREATE VIEW public.link_facts AS
 SELECT s.url AS source,
    t.url AS target,
    NULLIF(((o.value ->> 1))::integer, 0) AS line,
    NULLIF(((o.value ->> 2))::integer, 0) AS col,
    NULLIF((o.value ->> 6), ''::text) AS rel,
    ((((o.value ->> 0))::integer & 8) = 0) AS in_main_text,
    (o.value ->> 7) AS place
   FROM ((((public.wend_urls s
     JOIN public.wend_contents c ON ((c.id = s.id)))
     CROSS JOIN LATERAL jsonb_each((c.links)::jsonb) g(key, value))
     JOIN public.wend_urls t ON ((t.id = (g.key)::bigint)))
     CROSS JOIN LATERAL jsonb_array_elements(g.value) o(value));
CREATE VIEW public.links AS
 SELECT s.url AS source,
    t.url AS target,
    NULLIF((o.value ->> 4), ''::text) AS fragment,
    (ARRAY['anchor'::text, 'embed'::text, 'meta'::text, 'redirect'::text])[((((o.value ->> 0))::integer & 3) + 1)] AS kind,
    (o.value ->> 3) AS text,
    NULLIF(((o.value ->> 1))::integer, 0) AS line,
    NULLIF(((o.value ->> 2))::integer, 0) AS col
   FROM ((((public.wend_urls s
     JOIN public.wend_contents c ON ((c.id = s.id)))
     CROSS JOIN LATERAL jsonb_each((c.links)::jsonb) g(key, value))
     JOIN public.wend_urls t ON ((t.id = (g.key)::bigint)))
     CROSS JOIN LATERAL jsonb_array_elements(g.value) o(value));
CREATE VIEW public.page_facts AS
 SELECT u.url,
    ((u.state = 1) AND (u.class = 0)) AS is_real,
        CASE u.class
            WHEN 1 THEN 'noindex'::text
            WHEN 2 THEN 'canonical elsewhere'::text
            WHEN 3 THEN 'duplicate'::text
            WHEN 4 THEN 'variant'::text
            WHEN 5 THEN 'nothing new'::text
            WHEN 6 THEN 'feed'::text
            WHEN 7 THEN 'login page'::text
            WHEN 8 THEN 'soft 404'::text
            WHEN 9 THEN 'redirects to the front page'::text
            WHEN 10 THEN 'dead tool'::text
            ELSE NULL::text
        END AS machinery,
    r.url AS real_url,
    NULLIF(u.canonical, ''::text) AS canonical,
    (((u.traits)::integer & 16) <> 0) AS noindex,
    NULLIF(u.language, ''::text) AS language,
    (((NULLIF(u.response_us, 0))::numeric / 1000.0))::double precision AS response_ms,
    lpad(to_hex(NULLIF(u.fingerprint, 0)), 16, '0'::text) AS fingerprint
   FROM (public.wend_urls u
     LEFT JOIN public.wend_urls r ON (((r.id = u.real_id) AND (u.class <> 10))))
  WHERE (u.fetched_at IS NOT NULL);
CREATE VIEW public.pages AS
 SELECT wend_urls.url,
    (ARRAY['pending'::text, 'ok'::text, 'redirect'::text, 'broken'::text, 'unverified'::text, 'blocked'::text, 'skipped'::text])[(wend_urls.state + 1)] AS state,
    NULLIF(wend_urls.code, 0) AS code,
    NULLIF(wend_urls.reason, ''::text) AS reason,
    NULLIF(wend_urls.media_type, ''::text) AS media_type,
    NULLIF(wend_urls.size, '-1'::integer) AS size,
    NULLIF(wend_urls.title, ''::text) AS title,
    NULLIF(wend_urls.depth, 1073741824) AS depth,
    wend_urls.seq,
    NULLIF(wend_urls.redirect, ''::text) AS redirect,
    wend_urls.fetched_at
   FROM public.wend_urls;
ALTER TABLE public.wend_archive_files ALTER COLUMN n ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.wend_archive_files_n_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE SEQUENCE public.wend_clock
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
CREATE TABLE public.wend_crawl (
    settings text NOT NULL,
    depth_first boolean NOT NULL,
    max_pages bigint NOT NULL,
    max_depth bigint NOT NULL,
    fetched bigint DEFAULT 0 NOT NULL,
    last_seq bigint DEFAULT 0 NOT NULL,
    queued bigint DEFAULT 0 NOT NULL,
    changes bigint DEFAULT 0 NOT NULL,
    settled bigint DEFAULT 0 NOT NULL,
    epoch bigint DEFAULT 0 NOT NULL,
    refreshing boolean DEFAULT false NOT NULL,
    started timestamp with time zone DEFAULT now() NOT NULL,
    updated timestamp with time zone DEFAULT now() NOT NULL,
    stalled boolean DEFAULT false NOT NULL
);
CREATE TABLE public.wend_evidence (
    id bigint NOT NULL,
    evidence bytea NOT NULL
);
CREATE TABLE public.wend_format (
    version integer NOT NULL
);
CREATE TABLE public.wend_hosts (
    name text NOT NULL COLLATE pg_catalog."C",
    answered text NOT NULL,
    not_before timestamp with time zone NOT NULL
);
CREATE TABLE public.wend_inbox (
    host text NOT NULL COLLATE pg_catalog."C",
    rank bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0.05');
CREATE TABLE public.wend_leases (
    host text NOT NULL COLLATE pg_catalog."C",
    worker bigint NOT NULL
);
CREATE TABLE public.wend_lessons (
    id bigint NOT NULL,
    key text NOT NULL,
    value text NOT NULL
);
ALTER TABLE public.wend_lessons ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.wend_lessons_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.wend_moves (
    id bigint NOT NULL,
    source text NOT NULL,
    target text NOT NULL
);
ALTER TABLE public.wend_moves ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.wend_moves_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE public.wend_previous (
    id bigint NOT NULL,
    hash bigint NOT NULL,
    code integer NOT NULL,
    state smallint NOT NULL,
    url text NOT NULL COLLATE pg_catalog."C",
    redirect text NOT NULL,
    size bigint DEFAULT '-1'::integer NOT NULL,
    digest bigint DEFAULT 0 NOT NULL,
    class smallint DEFAULT 0 NOT NULL,
    cause smallint DEFAULT 0 NOT NULL
);
ALTER TABLE public.wend_urls ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.wend_urls_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 64
);
CREATE TABLE public.wend_workers (
    id bigint NOT NULL,
    name text NOT NULL,
    present boolean DEFAULT true NOT NULL,
    room bigint,
    budget bigint DEFAULT 0 NOT NULL,
    fetched bigint DEFAULT 0 NOT NULL,
    started timestamp with time zone DEFAULT now() NOT NULL,
    seen timestamp with time zone DEFAULT now() NOT NULL
);
INSERT INTO public.wend_contents VALUES (1, '["top"]', '{"5":[[10,1,45,"","","","license"]],"4":[[1,2,10,"a \"picture\""]],"6":[[4,2,50,"private","","","nofollow"]],"3":[[0,2,92,"limited"]],"8":[[0,3,9,"elsewhere"]],"7":[[0,3,52,"Ann","top"]],"2":[[0,3,80,"later"]]}');
INSERT INTO public.wend_contents VALUES (5, '', '{"2":[[3,0,0,""]]}');
INSERT INTO public.wend_contents VALUES (7, '', '{"1":[[0,1,9,"home","top"]],"9":[[0,1,32,"last"]]}');
INSERT INTO public.wend_crawl VALUES ('{"concurrency":1,"fixed-pace":true,"generator":"auto","max-body":33554432,"max-chain":5000,"max-download":8589934592,"max-pages":5,"max-repeats":4,"max-url-length":4096,"max-variants":20000,"order":"bfs","per-host":4,"prunable":true,"query":"keep","retries":0,"scope":"prefix","starts":["http://example.org/"],"timeout":"30s","warc-size":1073741824}', false, 5, 1073741824, 5, 5, 2, 7, 7, 0, false, '2026-12-31 00:35:54.174617+00', '2026-12-31 00:35:54.430484+00', false);
INSERT INTO public.wend_format VALUES (2);
INSERT INTO public.wend_hosts VALUES ('example.org', 'http', '2026-12-31 00:35:54.631992+00');
INSERT INTO public.wend_inbox VALUES ('example.org', 134217734);
INSERT INTO public.wend_targets VALUES (1, '{-84,66,97,49,129,113,33}');
INSERT INTO public.wend_targets VALUES (5, '{40}');
INSERT INTO public.wend_targets VALUES (7, '{17,145}');
INSERT INTO public.wend_urls OVERRIDING SYSTEM VALUE VALUES (2, 134217734, NULL, NULL, -1, 0, 1, 0, 0, 0, 0, 0, 0, true, 'http://example.org/later', 'example.org', '', '', '', '', '', '', '', 0, 0, 0, 0, 0, 0, 0, 0, '', '', '');
INSERT INTO public.wend_urls OVERRIDING SYSTEM VALUE VALUES (8, 134217732, NULL, NULL, -1, 0, 1, 0, 0, 0, 6, 0, 0, false, 'https://example.com/', '', '', 'out of scope', '', '', '', '', '', 1, 0, 0, 0, 0, 0, 0, 0, '', '', '');
INSERT INTO public.wend_urls OVERRIDING SYSTEM VALUE VALUES (1, 67108864, 1, '2026-12-31 00:35:54.199+00', 271, 9045349821624863824, 0, 0, 200, 7, 1, 1, 3, false, 'http://example.org/', 'example.org', '', '', '', 'text/html', 'Café ☕', '"1"', '', 0, 98, -1410507363650965873, -367366942769894561, 0, 0, 0, 0, '', '', '');
INSERT INTO public.wend_urls OVERRIDING SYSTEM VALUE VALUES (5, 134217728, 2, '2026-12-31 00:35:54.212+00', -1, 0, 1, 0, 301, 1, 2, 0, 8, false, 'http://example.org/old', 'example.org', '', '301 Moved Permanently', 'http://example.org/later', '', '', '', '', 0, 928, 0, 0, 0, 0, 0, 0, '', '', '');
INSERT INTO public.wend_urls OVERRIDING SYSTEM VALUE VALUES (4, 134217729, 3, '2026-12-31 00:35:54.22+00', -1, 0, 1, 0, 404, 0, 3, 0, 0, false, 'http://example.org/missing.png', 'example.org', '', '404 Not Found', '', '', '', '', '', 23, 190, 0, 0, 0, 0, 0, 0, '', '', '');
INSERT INTO public.wend_urls OVERRIDING SYSTEM VALUE VALUES (6, 134217730, NULL, NULL, -1, 0, 1, 0, 0, 0, 5, 0, 0, false, 'http://example.org/private', 'example.org', '', 'disallowed by robots.txt', '', '', '', '', '', 18, 0, 0, 0, 0, 0, 0, 0, '', '', '');
INSERT INTO public.wend_urls OVERRIDING SYSTEM VALUE VALUES (3, 134217731, 4, '2026-12-31 00:35:54.229+00', -1, 0, 1, 0, 429, 0, 4, 0, 0, false, 'http://example.org/limited', 'example.org', '', '429 Too Many Requests', '', '', '', '', '', 25, 337, 0, 0, 0, 0, 0, 0, '', '', '');
INSERT INTO public.wend_urls OVERRIDING SYSTEM VALUE VALUES (9, 469762049, NULL, NULL, -1, 0, 2, 0, 0, 0, 0, 0, 0, true, 'http://example.org/last', 'example.org', '', '', '', '', '', '', '', 0, 0, 0, 0, 0, 0, 0, 0, '', '', '');
INSERT INTO public.wend_urls OVERRIDING SYSTEM VALUE VALUES (7, 134217733, 5, '2026-12-31 00:35:54.43+00', 45, -1969907014958105250, 1, 0, 200, 2, 1, 0, 3, false, 'http://example.org/~ann', 'example.org', 'http://example.org/%7eann', '', '', 'text/html', '', '', '', 0, 483, 1188791358401906222, 7312211376709030661, 0, 0, 0, 0, '', '', '');
INSERT INTO public.wend_workers VALUES (476462648061416771, 'worker:1', false, 256, 0, 5, '2026-12-31 00:35:54.174617+00', '2026-12-31 00:35:54.449564+00');
SELECT pg_catalog.setval('public.wend_archive_files_n_seq', 1, false);
SELECT pg_catalog.setval('public.wend_clock', 9, true);
SELECT pg_catalog.setval('public.wend_lessons_id_seq', 1, false);
SELECT pg_catalog.setval('public.wend_moves_id_seq', 1, false);
SELECT pg_catalog.setval('public.wend_urls_id_seq', 64, true);
ALTER TABLE ONLY public.wend_archive_files
    ADD CONSTRAINT wend_archive_files_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.wend_archive_records
    ADD CONSTRAINT wend_archive_records_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.wend_contents
    ADD CONSTRAINT wend_contents_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.wend_evidence
    ADD CONSTRAINT wend_evidence_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.wend_hosts
    ADD CONSTRAINT wend_hosts_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.wend_leases
    ADD CONSTRAINT wend_leases_pkey PRIMARY KEY (host);
ALTER TABLE ONLY public.wend_lessons
    ADD CONSTRAINT wend_lessons_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.wend_moves
    ADD CONSTRAINT wend_moves_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.wend_previous
    ADD CONSTRAINT wend_previous_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.wend_targets
    ADD CONSTRAINT wend_targets_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.wend_urls
    ADD CONSTRAINT wend_urls_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.wend_urls
    ADD CONSTRAINT wend_urls_url_excl EXCLUDE USING hash (url WITH =);
ALTER TABLE ONLY public.wend_workers
    ADD CONSTRAINT wend_workers_pkey PRIMARY KEY (id);
CREATE INDEX wend_inbox_host ON public.wend_inbox USING btree (host);
CREATE INDEX wend_inbox_rank ON public.wend_inbox USING btree (rank);
CREATE INDEX wend_leases_worker ON public.wend_leases USING btree (worker);
CREATE INDEX wend_lessons_key ON public.wend_lessons USING hash (key);
CREATE INDEX wend_queue ON public.wend_urls USING btree (host, rank) WHERE queued;
CREATE INDEX wend_workers_present ON public.wend_workers USING btree (id) WHERE present;
REVOKE USAGE ON SCHEMA public FROM PUBLIC;
