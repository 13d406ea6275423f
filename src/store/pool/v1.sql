-- Released pools hold this schema. Never edit it: add a migration to schema.rs.

CREATE TABLE speedd_pool (
    version  integer NOT NULL,
    identity text NOT NULL DEFAULT gen_random_uuid()
);
INSERT INTO speedd_pool (version) VALUES (0);

-- What lists and filters read. speedd fills the last columns, so that both stores compare text alike.
CREATE TABLE speedd_stored (
    seq                   bigint GENERATED ALWAYS AS IDENTITY,
    time                  timestamptz NOT NULL,
    expires               timestamptz,
    download_mbps         float8,
    upload_mbps           float8,
    download_percent      float8,
    upload_percent        float8,
    idle_latency_ms       float8,
    download_latency_ms   float8,
    upload_latency_ms     float8,
    jitter_ms             float8,
    download_loss_percent float8,
    upload_loss_percent   float8,
    method                integer,
    download_lower_bound  boolean NOT NULL,
    upload_lower_bound    boolean NOT NULL,
    id                    text COLLATE "C" PRIMARY KEY,
    kind                  text NOT NULL,
    trust                 text NOT NULL,
    source                text NOT NULL,
    findings              text NOT NULL,
    site                  text NOT NULL,
    plan                  text,
    subscriber            text,
    address               text,
    stored_by             text NOT NULL,
    reference             text,
    provider              text,
    grade                 text,
    tool                  text NOT NULL,
    network               inet,
    site_key              text NOT NULL,
    plan_key              text,
    subscriber_key        text COLLATE "C",
    reference_key         text COLLATE "C",
    reference_folded      text,
    provider_folded       text,
    extra_folded          text
);
CREATE INDEX ON speedd_stored (time, seq);
CREATE INDEX ON speedd_stored (subscriber_key, time) WHERE subscriber_key IS NOT NULL;
CREATE INDEX ON speedd_stored (reference_key, time) WHERE reference_key IS NOT NULL;
CREATE INDEX ON speedd_stored (expires) WHERE expires IS NOT NULL;

-- JSON as text, since jsonb refuses some of what clients may send.
CREATE TABLE speedd_documents (
    id         text COLLATE "C" PRIMARY KEY REFERENCES speedd_stored ON DELETE CASCADE,
    user_agent text,
    document   text NOT NULL
);
-- The default compression takes most of a shipment's time. This one needs PostgreSQL 14, built with it.
DO $$ BEGIN
    EXECUTE 'ALTER TABLE speedd_documents ALTER document SET COMPRESSION lz4';
EXCEPTION WHEN syntax_error OR feature_not_supported THEN
END $$;

-- Each site applies these to its own store, and none ships such a result again. Numbers are committed in order.
CREATE TABLE speedd_deleted (
    number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id     text COLLATE "C" NOT NULL UNIQUE
);

CREATE TABLE speedd_outages (
    watcher text NOT NULL,
    server  text NOT NULL,
    start   timestamptz NOT NULL,
    seconds float8 NOT NULL,
    ended   boolean NOT NULL,
    place   text NOT NULL,
    expires timestamptz,
    PRIMARY KEY (watcher, server, start)
);
CREATE INDEX ON speedd_outages (expires) WHERE expires IS NOT NULL;

CREATE VIEW speedd_results AS
SELECT id, time, site, stored_by, plan, subscriber, reference, source, kind, tool, trust, grade,
       download_mbps, upload_mbps, download_lower_bound, upload_lower_bound, download_percent, upload_percent,
       idle_latency_ms, jitter_ms, download_latency_ms, upload_latency_ms, download_loss_percent, upload_loss_percent,
       string_to_array(findings, ' ') AS findings, network, provider
FROM speedd_stored;
