// Each new key gets a transaction of its own, as graph/commits.py counts on.
CALL { UNWIND keys(coalesce($fresh[0], {})) + ['cell', 'pre', 'post'] AS key CALL db.createProperty(key) }
CALL {
  UNWIND $ended AS key
  MATCH (k:Correction {key: key})
  DETACH DELETE k
}
UNWIND $fresh AS properties
MERGE (k:Correction {key: properties.key})
SET k += properties, k.noticed = datetime()
