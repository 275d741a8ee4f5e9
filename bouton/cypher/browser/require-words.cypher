CALL () {
  UNWIND [] + {{words}} AS word
  // Stop at a word that is no cell's {{key}}. Only a procedure can raise an error.
  WITH word WHERE NOT EXISTS { (:Segment {{{key}}: word}) }
  CALL db.awaitIndex('. No cell has the {{key}} ' + word + '. For {{others}}, run in a terminal: {{command}} ')
}
