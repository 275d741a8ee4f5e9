// The analyses that wrote a property, the files that gave it, and how many values people corrected.
// $property: text  a property, such as sign, sMax or type
// Needs: property
// Example: property=sign
WITH [end IN [',', ']'] | '"' + $property + '"' + end] AS listed
CALL (listed) {
  MATCH (run:Run)
  WHERE run.status IN ['finished', 'stale'] AND any(text IN listed WHERE run.owns CONTAINS text)
  RETURN run, null AS source
  UNION ALL
  MATCH (file:Source) WHERE any(text IN listed WHERE file.owns CONTAINS text)
  CALL (file) {
    MATCH (run:Run {analysis: 'load', status: 'finished'}) WHERE run.parameters CONTAINS file.checksum
    RETURN run ORDER BY run.started DESC LIMIT 1
  }
  RETURN run, file.name AS source
  UNION ALL
  MATCH (k:Correction {property: $property})
  WITH k.setBy AS source, max(k.noticed) AS noticed, count(*) AS corrected
  RETURN {analysis: 'correction', status: 'finished', finished: noticed, corrected: corrected} AS run, source
}
RETURN run.id AS run, run.analysis AS analysis, source, run.corrected AS corrected,
       run.status AS status, run.finished AS finished, run.version AS version,
       CASE WHEN source IS NULL THEN run.parameters END AS parameters
ORDER BY finished DESC, source
