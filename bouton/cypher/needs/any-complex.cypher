RETURN CASE
  WHEN NOT EXISTS { (:Complex) }
    THEN 'Nothing is stored yet. Run `bouton topology`, `bouton cliques` or `bouton cavities` first.'
  ELSE $name + ' is not among the cells on which topology, cliques or cavities were run.'
END
