MATCH (k:Correction {element: 'Segment'}) WHERE k.property IN ['predictedNt', 'assignedNt']
MATCH (n:Segment {name: k.cell})
WITH k, n WHERE k.property = 'predictedNt' OR n.assignedNt IS NOT NULL
RETURN k.cell AS name, k.property AS property, coalesce(n[k.property], '') AS transmitter,
       k.sourceValue AS sourceValue
ORDER BY property DESC, name
