-- Format 2, which is frozen: testdata/archive has a sample. Times are microseconds since 1970.
--
-- An eddy of this format keeps an unknown agent, form, kind of step or kind of note. It drops an
-- unknown field when it writes a step again, and takes an unknown status, actor or the like for
-- damage. So such a field or value needs a new format, as does any change below.

CREATE TABLE IF NOT EXISTS state (
    -- Rises with every change to a conversation.
    generation INTEGER NOT NULL,
    -- Random; a new one tells whatever follows the archive to start over.
    epoch INTEGER NOT NULL,
    -- Of the redaction rules that have run over all text.
    rules_version INTEGER NOT NULL,
    -- 1 from the removal of text until this file's unused space is cleared.
    wipe_pending INTEGER NOT NULL,
    -- Of all sources at the last complete catch-up.
    sources_digest INTEGER,
    -- Of the rules that made the verdicts in `actions`.
    verdicts_version INTEGER NOT NULL DEFAULT 0,
    -- Of the user's patterns that last ran over all text.
    patterns INTEGER
) STRICT;

-- Each folder that was worked in, with the repository that was there at the time.
CREATE TABLE IF NOT EXISTS folders (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,
    is_workspace INTEGER NOT NULL,
    had_git INTEGER NOT NULL,
    remote TEXT,
    -- The top of the checkout, and that of the main checkout. Null outside a repository.
    top TEXT,
    root TEXT,
    fingerprint INTEGER,
    first_commit TEXT,
    -- JSON: the fingerprints of other repositories with that first commit, which existed too.
    twins TEXT
) STRICT;
CREATE INDEX IF NOT EXISTS folders_by_path ON folders (path);

CREATE TABLE IF NOT EXISTS conversations (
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
    messages INTEGER NOT NULL,
    folder INTEGER REFERENCES folders,
    -- JSON pairs of a step's number and a folder, where the steps move to another.
    moves TEXT,
    -- These follow from `links`. The first `inherited` steps are also in `original`.
    parent INTEGER REFERENCES conversations ON DELETE SET NULL,
    original INTEGER REFERENCES conversations ON DELETE SET NULL,
    is_copy INTEGER NOT NULL DEFAULT 0,
    inherited INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX IF NOT EXISTS conversations_by_time ON conversations (updated);
CREATE INDEX IF NOT EXISTS conversations_by_folder ON conversations (folder, generation);
CREATE INDEX IF NOT EXISTS conversations_that_move ON conversations (generation) WHERE moves NOT NULL;
CREATE INDEX IF NOT EXISTS conversations_by_parent ON conversations (parent) WHERE parent NOT NULL;
CREATE INDEX IF NOT EXISTS conversations_by_original ON conversations (original) WHERE original NOT NULL;

-- An id that its agent may use again has `@` and the second of its creation after it.
CREATE TABLE IF NOT EXISTS ids (
    id TEXT NOT NULL,
    agent TEXT NOT NULL,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    PRIMARY KEY (id, agent)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS ids_by_conversation ON ids (conversation);

-- What a conversation records of others: its `parent`, what it is a `fork` or `copy` of, its
-- `opening` message, each `restart` at which a copy may open, and the bare `name` of an id that
-- may be used again.
CREATE TABLE IF NOT EXISTS links (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    relation TEXT NOT NULL,
    id TEXT NOT NULL,
    agent TEXT NOT NULL,
    PRIMARY KEY (conversation, relation, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS links_by_target ON links (id, agent);

-- Zstandard-compressed JSON, one step a line. The page at -1 is the conversation without steps
-- and model calls, and those from -2 downwards hold the calls, 256 each.
CREATE TABLE IF NOT EXISTS pages (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    first_step INTEGER NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (conversation, first_step)
) STRICT;

-- The feed: at each generation, a conversation's steps from `first_step` on have changed. A row
-- is dropped when a later one reaches back as far.
CREATE TABLE IF NOT EXISTS changes (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    first_step INTEGER NOT NULL,
    generation INTEGER NOT NULL,
    PRIMARY KEY (conversation, first_step)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS changes_by_generation ON changes (generation);

-- The feed's other half: at each generation, text was removed from a conversation, or all of it was.
CREATE TABLE IF NOT EXISTS removals (
    generation INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL
) STRICT;

-- Each kind of step that a conversation has, with the number of the first such step.
CREATE TABLE IF NOT EXISTS kinds (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    kind TEXT NOT NULL,
    step INTEGER NOT NULL,
    PRIMARY KEY (conversation, kind)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS kinds_by_name ON kinds (kind);

-- One row for each kind of source that held the conversation. An only copy is its pages.
CREATE TABLE IF NOT EXISTS copies (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    -- 0 for a hook's spool, 1 for a transcript, 2 for the agent's own store.
    fidelity INTEGER NOT NULL,
    -- The file that it was last read from.
    origin TEXT NOT NULL,
    data BLOB,
    -- Of its reader and the redaction rules, added up.
    version INTEGER NOT NULL DEFAULT 0,
    UNIQUE (conversation, fidelity)
) STRICT;

-- The commands and edits in the pages, for questions across conversations.
CREATE TABLE IF NOT EXISTS actions (
    kind TEXT NOT NULL,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    step INTEGER NOT NULL,
    at INTEGER,
    subject TEXT NOT NULL,
    cwd TEXT,
    verdict TEXT,
    stands INTEGER NOT NULL,
    PRIMARY KEY (conversation, step)
) STRICT, WITHOUT ROWID;

-- The folders that a conversation touched, one a line, so that a later exclusion can hide it.
CREATE TABLE IF NOT EXISTS visits (
    conversation INTEGER PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    folders TEXT NOT NULL
) STRICT;

-- What each file, and each session of a store, was like when it was last read.
CREATE TABLE IF NOT EXISTS sources (
    path TEXT NOT NULL,
    session TEXT NOT NULL,
    location TEXT NOT NULL,
    stamp INTEGER,
    outcome TEXT NOT NULL,
    problem TEXT,
    conversation INTEGER REFERENCES conversations ON DELETE SET NULL,
    version INTEGER NOT NULL DEFAULT 0,
    -- JSON counts of the rows that its reader passed over.
    skipped TEXT,
    -- A hash of a log's start. One that is left out is not read again while that stays the same.
    opening INTEGER,
    PRIMARY KEY (path, session)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS sources_by_conversation ON sources (conversation);

-- Where the reading of a log can go on. It goes when anything else writes the conversation.
CREATE TABLE IF NOT EXISTS cursors (
    conversation INTEGER PRIMARY KEY REFERENCES conversations ON DELETE CASCADE,
    path TEXT NOT NULL UNIQUE,
    -- JSON: hashes of the bytes that were read, and the offsets of the secrets in them.
    data TEXT NOT NULL
) STRICT;

-- The end of each piece of such a log, and how many steps and calls come before it.
CREATE TABLE IF NOT EXISTS cuts (
    conversation INTEGER NOT NULL REFERENCES cursors ON DELETE CASCADE,
    byte INTEGER NOT NULL,
    steps INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    -- JSON: what the reader remembers there. The redactor has found nothing in it.
    state TEXT NOT NULL,
    -- Eight bytes for each id in the piece that a later row may refer to.
    names BLOB NOT NULL,
    UNIQUE (conversation, byte)
) STRICT;

-- Values derived from one conversation.
CREATE TABLE IF NOT EXISTS attachments (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    name TEXT NOT NULL,
    generation INTEGER NOT NULL,
    value TEXT NOT NULL,
    UNIQUE (conversation, name)
) STRICT;

-- Values derived from one project.
CREATE TABLE IF NOT EXISTS caches (
    root TEXT NOT NULL,
    name TEXT NOT NULL,
    -- Of the epoch, the exclusions and the user's patterns.
    privacy INTEGER NOT NULL,
    value TEXT NOT NULL,
    UNIQUE (root, name)
) STRICT;

CREATE TABLE IF NOT EXISTS notes (
    project TEXT NOT NULL,
    at INTEGER NOT NULL,
    text TEXT NOT NULL,
    folder INTEGER REFERENCES folders,
    kind TEXT NOT NULL DEFAULT 'note',
    data TEXT,
    -- The id of a conversation that it quotes, and is forgotten with.
    about TEXT,
    UNIQUE (project, at, text)
) STRICT;

-- Every id of a forgotten conversation, with the one that it was shown under.
-- A forgotten note has the agent 'note' and its time as id.
CREATE TABLE IF NOT EXISTS forgotten (
    id TEXT NOT NULL,
    agent TEXT NOT NULL,
    shown_id TEXT NOT NULL,
    -- For a bare name from format 1: it stands for the conversations that had begun by then.
    until INTEGER,
    PRIMARY KEY (id, agent)
) STRICT, WITHOUT ROWID;

-- Forgotten ids that files outside the archive may still hold.
CREATE TABLE IF NOT EXISTS unpurged (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- Ids whose forgetting was undone, so that a backup's tombstone does not forget them again.
CREATE TABLE IF NOT EXISTS unforgotten (
    id TEXT NOT NULL,
    agent TEXT NOT NULL,
    PRIMARY KEY (id, agent)
) STRICT, WITHOUT ROWID;
