-- The one row says where the review page listens, and who its passkeys belong to.
CREATE TABLE site (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    port   INTEGER NOT NULL,
    handle BLOB NOT NULL -- WebAuthn's user handle
) STRICT;

CREATE TABLE passkeys (
    name       TEXT PRIMARY KEY,
    credential TEXT NOT NULL, -- JSON: the public key, its flags and its counter
    added_at   INTEGER NOT NULL,
    used_at    INTEGER NOT NULL
) STRICT;

-- What a command at a terminal is waiting for the browser to do. Only the link
-- that the command printed finds the row and decrypts its body.
CREATE TABLE tickets (
    digest     TEXT PRIMARY KEY,
    body       TEXT NOT NULL,
    answer     TEXT NOT NULL DEFAULT '',
    expires_at INTEGER NOT NULL
) STRICT;

ALTER TABLE approvals ADD COLUMN proof TEXT NOT NULL DEFAULT ''; -- JSON: a passkey's assertion
