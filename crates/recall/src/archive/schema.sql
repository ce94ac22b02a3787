-- Format 1. docs/archive.md describes it.

CREATE TABLE state (
    -- Rises with every change to a conversation.
    generation INTEGER NOT NULL,
    -- Random; a new one tells the index to start over.
    epoch INTEGER NOT NULL,
    rules_version INTEGER NOT NULL,
    -- 1 from the removal of text until no file holds it any more.
    wipe_pending INTEGER NOT NULL,
    -- Of all sources at the last complete catch-up.
    sources_digest INTEGER
) STRICT;

-- Times are microseconds since 1970.
CREATE TABLE conversations (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    generation INTEGER NOT NULL,
    agent TEXT NOT NULL,
    form TEXT NOT NULL,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    project TEXT,
    branch TEXT,
    started INTEGER,
    updated INTEGER,
    steps INTEGER NOT NULL,
    prompts INTEGER NOT NULL,
    messages INTEGER NOT NULL
) STRICT;
CREATE INDEX conversations_by_time ON conversations (updated);

CREATE TABLE ids (
    id TEXT NOT NULL,
    agent TEXT NOT NULL,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    PRIMARY KEY (id, agent)
) STRICT, WITHOUT ROWID;
CREATE INDEX ids_by_conversation ON ids (conversation);

-- Zstandard-compressed JSON, one step a line. The page at -1 is the conversation without steps.
CREATE TABLE pages (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    first_step INTEGER NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (conversation, first_step)
) STRICT;

-- One row for each kind of source that held the conversation. An only copy is its pages.
CREATE TABLE copies (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    fidelity INTEGER NOT NULL,
    origin TEXT NOT NULL,
    data BLOB,
    UNIQUE (conversation, fidelity)
) STRICT;

-- The commands and edits in the pages, for questions across conversations.
CREATE TABLE actions (
    kind TEXT NOT NULL,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    step INTEGER NOT NULL,
    at INTEGER,
    subject TEXT NOT NULL,
    cwd TEXT,
    exit_code INTEGER,
    stands INTEGER NOT NULL,
    PRIMARY KEY (conversation, step)
) STRICT, WITHOUT ROWID;

-- What each file, and each session of a Devin store, was like when it was last read.
CREATE TABLE sources (
    path TEXT NOT NULL,
    session TEXT NOT NULL,
    location TEXT NOT NULL,
    stamp INTEGER,
    outcome TEXT NOT NULL,
    problem TEXT,
    conversation INTEGER REFERENCES conversations ON DELETE SET NULL,
    PRIMARY KEY (path, session)
) STRICT, WITHOUT ROWID;
CREATE INDEX sources_by_conversation ON sources (conversation);

CREATE TABLE attachments (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    name TEXT NOT NULL,
    generation INTEGER NOT NULL,
    value TEXT NOT NULL,
    UNIQUE (conversation, name)
) STRICT;

CREATE TABLE notes (
    project TEXT NOT NULL,
    at INTEGER NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (project, at, text)
) STRICT;

-- Every id of a forgotten conversation, with the one that it was shown under.
-- A forgotten note has the agent 'note' and its time as id.
CREATE TABLE forgotten (
    id TEXT NOT NULL,
    agent TEXT NOT NULL,
    shown_id TEXT NOT NULL,
    PRIMARY KEY (id, agent)
) STRICT, WITHOUT ROWID;

-- Forgotten ids that files outside the archive may still hold.
CREATE TABLE unpurged (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- Ids whose forgetting was undone, so that a backup's tombstone does not forget them again.
CREATE TABLE unforgotten (
    id TEXT NOT NULL,
    agent TEXT NOT NULL,
    PRIMARY KEY (id, agent)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER on_forgetting AFTER INSERT ON forgotten BEGIN
    INSERT OR IGNORE INTO unpurged VALUES (new.id);
    DELETE FROM unforgotten WHERE id = new.id AND agent = new.agent;
END;
