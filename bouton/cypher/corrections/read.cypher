MATCH (k:Correction)
WITH k, CASE WHEN k.cell IS NULL THEN [k.pre, k.post] ELSE [k.cell] END AS names
WHERE all(text IN [k.key, k.element, k.change, k.setBy] + names WHERE text IS :: STRING NOT NULL)
RETURN k.element, names, k.change, toStringOrNull(k.property), k.value, k.sourceValue, k.setBy
