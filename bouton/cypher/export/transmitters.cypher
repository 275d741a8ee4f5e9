MATCH (t:Transmitter)<-[x:Releases|DoesNotRelease]-(n:Segment) WHERE n.name IN $names
RETURN n.name AS neuron,
       t.name + CASE WHEN x:DoesNotRelease THEN '-negative' ELSE '' END AS transmitter,
       CASE WHEN x:DoesNotRelease THEN {level: 1.0} ELSE properties(x) END
ORDER BY neuron, transmitter
