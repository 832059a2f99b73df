-- Bearer tokens for HTTP.
CREATE TABLE tokens (
    name       TEXT PRIMARY KEY,
    digest     TEXT NOT NULL UNIQUE, -- SHA-256 of the token, which is not stored
    workspaces TEXT NOT NULL,        -- JSON: their ids, or null for all
    read_only  INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;
