MATCH (old:Meta) WHERE old.formatVersion > 0
MATCH (new:Meta) WHERE id(new) = $id
SET new.formatVersion = old.formatVersion, new.writer = old.writer
DETACH DELETE old
