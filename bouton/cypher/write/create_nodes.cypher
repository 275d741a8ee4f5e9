UNWIND range(0, size($key) - 1) AS i
CREATE (x:{{label}} {{{properties}}})
{{labels}}
{{link}}
RETURN count(*)
