-- Released databases hold this schema. Never edit it: add a migration to schema.rs.

-- Imported rows that were deleted or have expired, so that another import leaves them out.
-- A key holds a result's figures or its link, so only a hash of it is kept.
CREATE TABLE deleted_imports (
    key_hash INTEGER PRIMARY KEY -- the first 8 bytes of its SHA-256, big-endian
) STRICT;
