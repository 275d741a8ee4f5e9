MATCH (old:Meta {restoring: true})
MATCH (new:Meta) WHERE new.restoredVersion > 0
SET new.formatVersion = new.restoredVersion, new.writer = old.writer
REMOVE new.restoredVersion
DETACH DELETE old
