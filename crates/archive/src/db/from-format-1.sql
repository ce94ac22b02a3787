-- Gives a format-1 archive the tables of format 2. Its conversations are then written again.

ALTER TABLE state ADD verdicts_version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE state ADD patterns INTEGER;
ALTER TABLE conversations ADD folder INTEGER REFERENCES folders;
ALTER TABLE conversations ADD moves TEXT;
ALTER TABLE conversations ADD parent INTEGER REFERENCES conversations ON DELETE SET NULL;
ALTER TABLE conversations ADD original INTEGER REFERENCES conversations ON DELETE SET NULL;
ALTER TABLE conversations ADD is_copy INTEGER NOT NULL DEFAULT 0;
ALTER TABLE conversations ADD inherited INTEGER NOT NULL DEFAULT 0;
ALTER TABLE copies ADD version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sources ADD version INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sources ADD skipped TEXT;
ALTER TABLE sources ADD opening INTEGER;
ALTER TABLE notes ADD folder INTEGER REFERENCES folders;
ALTER TABLE notes ADD kind TEXT NOT NULL DEFAULT 'note';
ALTER TABLE notes ADD data TEXT;
ALTER TABLE notes ADD about TEXT;
ALTER TABLE forgotten ADD until INTEGER;
DROP TRIGGER on_forgetting;
DROP TABLE actions;

DELETE FROM ids;
UPDATE sources SET stamp = NULL;
UPDATE state SET sources_digest = NULL, epoch = random();
