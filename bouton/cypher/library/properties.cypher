// Every property of a neuron: what its sources, the analyses and people have put on it.
// $name: text  the neuron
// Example: name=AVAL
MATCH (n:Segment {name: $name})
UNWIND keys(n) AS property
RETURN property, n[property] AS value
ORDER BY property
