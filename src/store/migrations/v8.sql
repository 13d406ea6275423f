-- Released databases hold this schema. Never edit it: add a migration to schema.rs.

ALTER TABLE results ADD COLUMN download_loss_percent REAL;
ALTER TABLE results ADD COLUMN upload_loss_percent REAL;

-- What filters compare, spelt as they compare it and in the order of lists, so that a search reads nothing else.
CREATE TABLE search_keys (
    time_ms    INTEGER NOT NULL,
    seq        INTEGER NOT NULL,
    reference  TEXT,          -- these three have neither case nor accents
    provider   TEXT,
    extra      TEXT,
    own_extra  TEXT,          -- the operator's part of it
    first_ip   BLOB,          -- of the address or network: a byte for the family, and then the octets
    last_ip    BLOB,
    plan       TEXT,          -- these three are in lower case
    subscriber TEXT,
    site       TEXT,
    kind       TEXT NOT NULL,
    source     TEXT NOT NULL,
    findings   TEXT NOT NULL, -- each code has a space on either side
    PRIMARY KEY (time_ms, seq)
) STRICT, WITHOUT ROWID;
CREATE INDEX search_keys_by_subscriber ON search_keys (subscriber) WHERE subscriber IS NOT NULL;
CREATE INDEX search_keys_by_extra ON search_keys (own_extra) WHERE own_extra IS NOT NULL;
CREATE TRIGGER delete_search_keys AFTER DELETE ON results BEGIN
    DELETE FROM search_keys WHERE time_ms = old.time_ms AND seq = old.seq;
END;
DROP INDEX results_by_time;

-- The results up to this one have yet to get their keys and losses. One row at most.
CREATE TABLE unindexed (up_to_seq INTEGER NOT NULL) STRICT;
INSERT INTO unindexed SELECT seq FROM results ORDER BY seq DESC LIMIT 1;
