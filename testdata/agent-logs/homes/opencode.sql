-- What eddy reads of a store like OpenCode's, and the tables beside it that hold credentials.
CREATE TABLE session (id TEXT PRIMARY KEY, parent_id TEXT, directory TEXT, title TEXT, revert TEXT,
    share_url TEXT DEFAULT 'UNSEEN', time_created INTEGER, time_updated INTEGER);
CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER,
    time_updated INTEGER DEFAULT 0, data TEXT);
CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT, session_id TEXT,
    time_updated INTEGER DEFAULT 0, data TEXT);
CREATE INDEX message_by_session ON message (session_id, time_created, id);
CREATE INDEX part_by_message ON part (message_id, id);
CREATE INDEX part_by_session ON part (session_id);
CREATE TABLE account AS SELECT 'UNSEEN' AS access_token, 'UNSEEN' AS refresh_token;
CREATE TABLE credential AS SELECT 'UNSEEN' AS value;
CREATE TABLE session_share AS SELECT 'ses_main' AS session_id, 'UNSEEN' AS secret;
