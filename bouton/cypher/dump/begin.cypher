MATCH (meta:Meta) WHERE meta.formatVersion > 0
SET meta.restoring = $file, meta.replaced = $kept
