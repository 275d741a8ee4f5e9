MATCH (old:Meta) WHERE old.formatVersion > 0
MATCH (new:Meta) WHERE {{id new}} = $id
SET new.formatVersion = old.formatVersion, new.writer = old.writer, new.identity = old.identity
DETACH DELETE old
