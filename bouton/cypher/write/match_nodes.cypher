UNWIND range(0, size($key) - 1) AS i
MATCH (x:{{label}} {{{key}}: $key[i]})
