// Which of some words are exactly a cell's name or a type, with that cell's type and side.
// $words: texts  the words
// Example: words=AVAL,AVA,nothing
MATCH (n:Segment) WHERE n.name IN $words
RETURN 'cell' AS kind, n.name AS name, n.type AS type, n.side AS side
UNION ALL
UNWIND $words AS word
WITH DISTINCT word WHERE EXISTS { (:Segment {type: word}) }
RETURN 'type' AS kind, word AS name, word AS type, null AS side
