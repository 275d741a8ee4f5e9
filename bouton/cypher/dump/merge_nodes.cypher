UNWIND $properties AS properties
MERGE (x:{{label}} {{{key}}: properties.{{key}}})
REMOVE x:Neuron
SET x{{labels}}, x = properties
RETURN collect({{id x}})
