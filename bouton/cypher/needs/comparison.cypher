WITH COLLECT { MATCH (k:Comparison) RETURN k.name ORDER BY k.name } AS names
RETURN CASE
  WHEN size(names) = 0 THEN 'No comparison is stored. Run `bouton compare` first.'
  WHEN $comparison IS NOT NULL AND NOT $comparison IN names
    THEN 'No comparison is named ' + $comparison + '. There are:'
         + reduce(text = '', name IN names | text + ' "' + name + '"') + '.'
END
