-- Format 2, made from format 1.

ALTER TABLE urls ADD cause INTEGER NOT NULL DEFAULT {no cause};

-- Format 1 gave a body that it had not downloaded a hash of its size.
ALTER TABLE previous ADD size INTEGER NOT NULL DEFAULT -1;
UPDATE previous SET size = iif(previous.hash = u.hash, u.size, -1), hash = 0
FROM urls u WHERE u.url = previous.url AND u.hash != 0 AND u.traits & {parsed} = 0;
UPDATE urls SET hash = 0 WHERE hash != 0 AND traits & {parsed} = 0;
