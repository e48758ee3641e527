-- Format 2, made from format 1.

ALTER TABLE wend_urls ADD cause smallint NOT NULL DEFAULT {no cause};

-- Format 1 gave a body that it had not downloaded a hash of its size.
ALTER TABLE wend_previous ADD size bigint NOT NULL DEFAULT -1;
UPDATE wend_previous p SET size = CASE p.hash WHEN u.hash THEN u.size ELSE -1 END, hash = 0
FROM wend_urls u WHERE u.id = p.id AND u.hash != 0 AND u.traits & {parsed} = 0;
UPDATE wend_urls SET hash = 0 WHERE hash != 0 AND traits & {parsed} = 0;
