// Stop unless each word is a cell's whole {{key}}. Cypher can raise no error, so a procedure does.
CALL () {
  UNWIND [] + {{words}} AS word
  WITH word WHERE NOT EXISTS { (:Segment {{{key}}: word}) }
  CALL db.awaitIndex('. No cell has the {{key}} ' + word + '. For {{others}}, run in a terminal: {{command}} ')
}
