-- Times are milliseconds since the Unix epoch, except in audit, whose rows are
-- hashed as they are exported.
--
-- A proposal with a key_id holds Google's data. Its notes, note, hold and failure
-- are in sealed, and its idempotency key is a digest. That column and its bodies
-- and stamps are base 64 of AES-256-GCM.

CREATE TABLE proposals (
    id              TEXT PRIMARY KEY,
    workspace       TEXT NOT NULL,
    identity        TEXT NOT NULL, -- of the tree that the plan was made for
    kind            TEXT NOT NULL,
    status          TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    updated_at      INTEGER NOT NULL,
    plan_hash       TEXT NOT NULL,
    step_count      INTEGER NOT NULL,
    totals          TEXT NOT NULL, -- JSON: steps by operation
    rejected_count  INTEGER NOT NULL,
    notes           TEXT NOT NULL, -- JSON: Remit's remarks
    note            TEXT NOT NULL, -- the assistant's own words
    idempotency_key TEXT NOT NULL,
    undoes          TEXT NOT NULL, -- the proposal that this one reverses
    origin          TEXT NOT NULL, -- the first in its chain of undo and redo
    hold            TEXT NOT NULL, -- why only a person can approve it
    lock_name       TEXT NOT NULL DEFAULT '',
    runs            INTEGER NOT NULL DEFAULT 0,
    failure         TEXT NOT NULL DEFAULT '',
    key_id          TEXT NOT NULL DEFAULT '',
    sealed          TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX proposals_by_status ON proposals (status);
CREATE INDEX proposals_by_origin ON proposals (origin);
CREATE INDEX proposals_to_expire ON proposals (created_at) WHERE key_id <> '';
CREATE UNIQUE INDEX proposals_by_key ON proposals (workspace, idempotency_key) WHERE idempotency_key <> '';

CREATE TABLE steps (
    proposal_id TEXT NOT NULL,
    number      INTEGER NOT NULL,
    undoes      INTEGER NOT NULL,
    body        TEXT NOT NULL, -- JSON, hashed as it stands unencrypted
    PRIMARY KEY (proposal_id, number)
) STRICT;

CREATE TABLE rejections (
    proposal_id TEXT NOT NULL,
    position    INTEGER NOT NULL,
    body        TEXT NOT NULL, -- JSON
    PRIMARY KEY (proposal_id, position)
) STRICT, WITHOUT ROWID;

-- A step with no row has not been begun.
CREATE TABLE journal (
    proposal_id TEXT NOT NULL,
    number      INTEGER NOT NULL,
    state       TEXT NOT NULL,
    stamp       TEXT NOT NULL DEFAULT '',
    untidy      TEXT NOT NULL DEFAULT '', -- the intent whose leftovers are still to be cleared
    PRIMARY KEY (proposal_id, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX journal_untidy ON journal (proposal_id) WHERE untidy <> '';

CREATE TABLE approvals (
    id          INTEGER PRIMARY KEY,
    proposal_id TEXT NOT NULL,
    plan_hash   TEXT NOT NULL,
    approver    TEXT NOT NULL,
    approved_at INTEGER NOT NULL,
    expires_at  INTEGER NOT NULL,
    state       TEXT NOT NULL
) STRICT;
CREATE INDEX approvals_by_proposal ON approvals (proposal_id);

CREATE TABLE grants (
    workspace  TEXT NOT NULL,
    root       TEXT NOT NULL, -- Drive ids, here and in item
    item       TEXT NOT NULL,
    granted_at INTEGER NOT NULL,
    UNIQUE (workspace, root, item)
) STRICT;

CREATE TABLE audit (
    id             INTEGER PRIMARY KEY,
    v              INTEGER NOT NULL,
    ts             TEXT NOT NULL,
    correlation_id TEXT NOT NULL,
    actor          TEXT NOT NULL,
    principal      TEXT,
    tool           TEXT NOT NULL,
    workspace      TEXT,
    target         TEXT,
    outcome        TEXT NOT NULL,
    reason_code    TEXT,
    proposal_id    TEXT,
    plan_hash      TEXT,
    rejections     TEXT, -- JSON: counts by reason code
    approved_by    TEXT,
    duration_ms    INTEGER NOT NULL,
    hash           TEXT NOT NULL
) STRICT;
