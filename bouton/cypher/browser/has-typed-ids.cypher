MATCH (n:Neuron) WITH n LIMIT 1000
RETURN count(CASE WHEN n.name =~ '\\d+' AND n.type IS NOT NULL THEN 1 END) > 0
