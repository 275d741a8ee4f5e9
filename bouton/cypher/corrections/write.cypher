CALL {
  UNWIND $ended AS key
  MATCH (k:Correction {key: key})
  DETACH DELETE k
}
UNWIND $fresh AS properties
MERGE (k:Correction {key: properties.key})
SET k += properties, k.noticed = datetime()
